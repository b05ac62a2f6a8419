"""Carrying out one run: train it or load it, and keep its answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.loading import Example, LoadedCohort, load_example
from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.evaluate import score
from sonotrace.jobs.train import carry_out
from sonotrace.model.network import Network
from sonotrace.parallel import in_parallel
from sonotrace.storage import staged_file
from sonotrace.study.datasets import Test
from sonotrace.study.schedule import Run
from sonotrace.study.store import Answers, Found, Store
from sonotrace.study.variants import PICTURED
from sonotrace.training.batches import unvaried_view
from sonotrace.training.calibration import fit_calibration
from sonotrace.training.checkpoint import save_tensors
from sonotrace.training.fit import build_network, fit
from sonotrace.training.plan import Plan, make_plan
from sonotrace.training.reading import read_views


def conduct(run: Run, store: Store) -> None:
    """Answer the tests that a run has not answered yet. Its locator must have answered them."""
    store.home(run).mkdir(parents=True, exist_ok=True)
    if run.variant.only_locates:
        _locate(run, store)
    else:
        _diagnose(run, store)


def plan_run(run: Run) -> Plan:
    """Plan from a cohort that holds no held-out case, and no teacher that the run lacks."""
    whole, (cases, _) = run.data.cohort, run.split
    groups = list(dict.fromkeys(case.group for case in cases))
    # One order for every share, so that the patients of a smaller one are among a larger one's.
    order = np.random.default_rng(run.seed).permutation(len(groups))
    taught = {groups[place] for place in order[: round(run.variant.taught * len(groups))]}
    examples, fingerprints = {}, {}
    for case in cases:
        if example := whole.examples.get(case):
            known = case
            if case.group not in taught:
                known = replace(case, descriptors={}, phrases={}, birads=None, masks=())
                example = replace(example, packed_outline=None)
            examples[known], fingerprints[known] = example, whole.fingerprints[case]
    cohort = LoadedCohort(tuple(examples), fingerprints, examples, (), ())
    return make_plan(cohort, run.variant.recipe, run.seed, None)


def _locate(run: Run, store: Store) -> None:
    if not store.model(run).exists():
        carry_out(plan_run(run), store.model(run), overwrite=True)
    predictor = Predictor(store.model(run))
    for test in store.pending(run):
        boxes = tuple(scored.answer.box for scored in score(predictor, test.cases))
        store.keep(run, test, Found(boxes=boxes))


def _diagnose(run: Run, store: Store) -> None:
    plan, checkpoint = plan_run(run), store.home(run) / "checkpoint"
    weights = store.model(run)
    if weights.exists():
        network = build_network(plan.course)
        try:
            network.load_state_dict(load_file(weights))
        except (SafetensorError, RuntimeError) as error:
            raise SonotraceError(
                f"{weights} is damaged. Delete its folder, and the study will train it again."
            ) from error
    else:
        network = fit(plan, checkpoint)
        if run.zero_shot:
            with staged_file(weights) as stage:
                save_tensors(stage, network.state_dict())
    aside = plan.calibration_cases
    logits, _ = _read(network, plan, [plan.cohort.examples[case] for case in aside])
    # The slope has bounds, which must not favour a method for the scale of its logits.
    unit = float(np.std(logits)) or 1
    calibration = fit_calibration(
        [logit / unit for logit in logits], [case.label is Label.MALIGNANT for case in aside]
    )
    for test in store.pending(run):
        zooms = run.locator if plan.course.preprocessing.zoom else None
        shown = _shown(test, store.found(zooms, test) if zooms else None)
        logits, bottlenecks = _read(network, plan, [example for example in shown if example])
        chances = (calibration.probability(logit / unit) for logit in logits)
        pictured = run.variant.recipe.method in PICTURED and plan.course.concepts
        answers = Answers(
            images=tuple(ascii(case.image.name)[1:-1] for case in test.cases),
            probabilities=tuple(next(chances) if example else None for example in shown),
            bottlenecks=tuple(bottlenecks) if pictured and test.data is run.data else (),
            concepts=tuple(concept.name for concept in plan.course.concepts),
        )
        store.keep(run, test, answers)
    checkpoint.unlink(missing_ok=True)


@lru_cache(maxsize=6)
def _shown(test: Test, found: Found | None) -> list[Example | None]:
    """Read each image again without its mask: with the locator's box, if there is a locator."""

    def read(pair: tuple[Case, Box | None]) -> Example | None:
        case, box = pair
        example, _ = load_example(replace(case, masks=(), box=box))
        return example if example and (example.box or not found) else None

    boxes = found.boxes if found else [None] * len(test.places)
    return list(in_parallel(read, zip(test.cases, boxes, strict=True)))


@torch.no_grad()
def _read(
    network: Network, plan: Plan, examples: Sequence[Example]
) -> tuple[list[float], list[tuple[float, ...]]]:
    """Return each example's logit, and what the classifier read."""
    views = [unvaried_view(one.pixels, one.box, plan.course.preprocessing) for one in examples]
    verdicts = [network.head(features) for features in read_views(network, views)]
    logits = [logit for verdict in verdicts for logit in verdict.logit.tolist()]
    if not np.isfinite(logits).all():
        raise SonotraceError("The model's answers are not numbers. Lower its learning rates.")
    read = (verdict.bottleneck.double().round(decimals=4).tolist() for verdict in verdicts)
    return logits, [tuple(row) for rows in read for row in rows]
