"""From a plan to the files of a model."""

from itertools import chain
from pathlib import Path

import torch

from sonotrace.cohort.case import Label
from sonotrace.inference.card import ModelCard
from sonotrace.inference.predictor import Predictor
from sonotrace.inference.runtime import Runtime
from sonotrace.inference.seen import write_fingerprints
from sonotrace.lexicon import CONCEPTS
from sonotrace.model.encoder import Encoder
from sonotrace.model.export import export_network
from sonotrace.model.method import Method, Setting
from sonotrace.model.methods import find_method
from sonotrace.model.network import Network
from sonotrace.model.plain import Plain
from sonotrace.model.trace import Trace
from sonotrace.parallel import in_parallel
from sonotrace.progress import count, log, track
from sonotrace.training.batches import Course, unvaried_view
from sonotrace.training.calibration import calibrated, least_confidence
from sonotrace.training.constancy import with_constants_marked
from sonotrace.training.loop import run_course
from sonotrace.training.plan import Plan
from sonotrace.training.reading import read_views
from sonotrace.training.source import Source
from sonotrace.training.stakes import narrow_encoder


def build_network(course: Course, source: Source | None = None) -> Network:
    """Return the network that a course calls for: untrained, or with a source's weights."""
    recipe = course.recipe
    torch.manual_seed(course.seed)
    weights = False if source else recipe.encoder_weights or recipe.pretrained
    method = find_method(recipe.method)
    if method.taught and not course.concepts:
        method = Plain
    encoder = Encoder(
        *(recipe.encoder, recipe.side, recipe.encoder_options, weights),
        layered=method.layered,
        # Only fine-tuning makes up for the blocks that are left off.
        depth=1 if method.frozen else recipe.depth,
    )
    head = method(
        Setting(
            encoder.width, course.concepts, recipe.editor, recipe.text_encoder, encoder.layer_widths
        )
    )
    network = Network(encoder, head, locates=course.preprocessing.zoom is not None)
    if source:
        source.lend(network)
    return network


def fit(plan: Plan, checkpoint: Path) -> Network:
    """Say what will be learned, and learn it."""
    course = plan.course
    log.info(
        "Learning from %s, with %s of other patients set aside to calibrate.",
        count(len(course.cases), "image"),
        len(plan.calibration_cases),
    )
    for concept in course.concepts:
        log.info(
            "  %s (%s): %d from reports, %d measured from outlines",
            *(concept.name, " | ".join(concept.words), concept.reported, concept.measured),
        )
    if course.concepts and (untaught := CONCEPTS.keys() - {c.name for c in course.concepts}):
        log.info("  left out for want of a teacher: %s", ", ".join(sorted(untaught)))
    if normal := sum(case.label is Label.NORMAL for case in plan.cohort.cases):
        log.info("Not learning from %s, with no mass to describe.", count(normal, "normal image"))
    for note in plan.notes:
        log.warning("%s", note)
    network = build_network(course, plan.source)
    run_course(network, course, checkpoint)
    if not (plan.source or network.head.frozen):
        narrow_encoder(network, course)
    if type(network.head).finish is not Method.finish:
        _finish(network, course)
    return network


@torch.no_grad()
def _finish(network: Network, course: Course) -> None:
    views = [unvaried_view(one.pixels, one.box, course.preprocessing) for one in course.examples]
    summaries = torch.cat([features.summary.cpu() for features in read_views(network, views)])
    network.cpu().head.finish(summaries, course.malignant, course.teacher)


def write_model(network: Network, plan: Plan, folder: Path) -> ModelCard:
    """Export a trained network, and calibrate the exported graph, since that is what predicts."""
    log.info("Exporting.")
    sample = plan.course.examples[0].pixels
    model_id = export_network(network, plan.course.preprocessing, folder, sample)
    weights = network.head.classify.weights.tolist() if type(network.head) is Trace else []
    cases, runtime = plan.calibration_cases, Runtime(folder, model_id)
    looks = in_parallel(runtime.look, (plan.cohort.examples[case].pixels for case in cases))
    least = least_confidence([look.confidence for look in looks])
    card = plan.card(model_id, weights).model_copy(update={"least_confidence": least})
    card.write(folder)

    predictor = Predictor(folder)
    answers = predictor.assess_all(case.image for case in cases)
    known = dict(zip(cases, track(answers, "Calibrating", len(cases)), strict=True))
    card = calibrated(card, known, plan.course.recipe.sensitivity)
    learned = predictor.assess_all(case.image for case in plan.course.cases)
    card = with_constants_marked(card, chain(known.values(), learned), len(plan.seen))
    for note in card.training.notes[len(plan.notes) :]:
        log.warning("%s", note)
    card.write(folder)
    prints = [pane for case in plan.seen for pane in plan.cohort.fingerprints[case]]
    write_fingerprints(folder, [*prints, *(plan.source.fingerprints if plan.source else ())])
    return card
