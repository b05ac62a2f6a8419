"""Fitting a recipe to what a cohort can teach, and saying where it had to give way."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sonotrace.cohort.case import SYNTHETIC, Case, Label
from sonotrace.cohort.loading import Example, LoadedCohort
from sonotrace.cohort.outlines import measured_descriptors
from sonotrace.cohort.splits import split_calibration, split_fold
from sonotrace.errors import SonotraceError
from sonotrace.inference.card import (
    LearnedConcept,
    ModelCard,
    Preprocessing,
    Tally,
    TrainingSummary,
)
from sonotrace.lexicon import Descriptor
from sonotrace.model.methods import find_method, outside_source
from sonotrace.model.trace import Trace
from sonotrace.parallel import in_parallel
from sonotrace.progress import count, log
from sonotrace.training.batches import Course
from sonotrace.training.recipe import Recipe
from sonotrace.training.source import Source
from sonotrace.training.teacher import anchored_teacher, appoint_teacher
from sonotrace.training.vocabulary import LEAST_PATIENTS

# Only marked images give close views, and the diagnosis is made from those: each class needs them.
_LEAST_MARKED_SHARE = 1 / 3
_FROM_PHANTOMS = "This model learned from synthetic phantoms. Do not use it on real scans."


@dataclass(frozen=True)
class Plan:
    """One model's training, settled before it starts."""

    cohort: LoadedCohort
    course: Course
    calibration_cases: Sequence[Case]
    held_out_fold: int | None
    notes: tuple[str, ...]
    source: Source | None = None

    @property
    def seen(self) -> list[Case]:
        """The cases on which this model must never be scored."""
        return [*self.course.cases, *self.calibration_cases]

    @cached_property
    def key(self) -> str:
        """A digest of the settings and the data: equal keys give the same model."""
        course = self.course
        settings = course.recipe, course.seed, self.held_out_fold, len(course.cases)
        digest = hashlib.sha256(repr(settings).encode() + outside_source(course.recipe.method))
        if (weights := course.recipe.encoder_weights) and weights.is_file():
            digest.update(weights.read_bytes())
        if self.source:
            digest.update(f"{self.source.card.id}{self.source.adapts}".encode())
        for targets in (course.teacher.sets, course.teacher.weights, course.categories):
            digest.update(targets.numpy().tobytes())
        for case in self.seen:
            example = self.cohort.examples[case]
            digest.update(f"{case.label}{example.box}".encode() + example.pixels.tobytes())
            if example.packed_outline is not None:
                digest.update(example.packed_outline.tobytes())
        return digest.hexdigest()[:16]

    def card(self, model_id: str, weights: Sequence[float]) -> ModelCard:
        """Describe the model before calibration. Only TRACE has classifier weights to give."""
        course = self.course
        shown = course.concepts if weights else ()
        return ModelCard(
            id=model_id,
            recipe=course.recipe.model_dump(mode="json"),
            preprocessing=course.preprocessing,
            concepts=tuple(
                concept.model_copy(update={"weight": weight})
                for concept, weight in zip(shown, weights, strict=True)
            ),
            training=TrainingSummary(
                seed=course.seed,
                steps=course.steps,
                held_out_fold=self.held_out_fold,
                weights=_tally(course.cases),
                calibration=_tally(self.calibration_cases),
                notes=self.notes,
                started_from=self.source.card.id if self.source else None,
            ),
        )


def make_plan(
    cohort: LoadedCohort,
    recipe: Recipe,
    seed: int,
    hold_out_fold: int | None,
    source: Source | None = None,
) -> Plan:
    """Split the cohort, appoint the teacher and choose the views."""
    if not 0 <= seed < 2**32:
        raise SonotraceError(f"The seed {seed} is out of range. Use 0 to {2**32 - 1}.")
    usable = _usable_cases(cohort, hold_out_fold)
    cases, calibration_cases = _split(usable, source.seen if source else (), recipe, seed)
    examples = source.examples if source else cohort.examples
    notes = []
    inherited = source.card.training.notes if source else ()
    if _FROM_PHANTOMS in inherited or any(case.dataset == SYNTHETIC for case in cases):
        notes.append(_FROM_PHANTOMS)

    zoom = recipe.zoom if recipe.locate else None
    if source:
        zoom = source.card.preprocessing.zoom
        if zoom and not can_locate(cases, examples, least_patients=1):
            if not source.adapts:
                log.warning("The ready-made model finds too few of these masses to lend a locator.")
                return make_plan(cohort, recipe, seed, hold_out_fold)
            raise SonotraceError(
                f"Even with those that model {source.card.id} finds, only "
                f"{_marked_in_words(cases, examples)} have a marked mass. Add masks or boxes, or "
                "train without --start-from."
            )
    elif zoom and not can_locate(cases, examples):
        zoom = None
        notes.append(
            f"{_marked_in_words(cases, examples)} have outlines, too few to learn to locate, so "
            "the model reads the whole image."
        )
    taught = find_method(recipe.method).taught

    def lesson(case: Case) -> Mapping[str, Descriptor]:
        if not taught:
            return {}
        # The cohort's own example: an outline that a source drew is never measured.
        example = cohort.examples[case]
        outline = example.outline if recipe.measure_outlines else None
        measured = {} if outline is None else measured_descriptors(example.pixels, outline)
        return {**measured, **case.descriptors}

    lessons = list(in_parallel(lesson, cases))
    if source:
        notes += source.notes(cohort, cases, {name for said in lessons for name in said})
    if source and source.adapts:
        concepts, teacher = anchored_teacher(source.card.concepts, cases, lessons, source.answers)
    else:
        concepts, teacher = appoint_teacher(cases, lessons)
        notes += _teacher_notes(concepts, recipe)
    views = Preprocessing(side=recipe.side, zoom=zoom)
    course = Course(cases, [examples[c] for c in cases], concepts, teacher, views, recipe, seed)
    return Plan(cohort, course, calibration_cases, hold_out_fold, tuple(notes), source)


def can_locate(
    cases: Sequence[Case], examples: Mapping[Case, Example], least_patients: int = LEAST_PATIENTS
) -> bool:
    """Say whether enough of these masses are marked to train a model that locates and zooms."""
    everyone, marked = _tally(cases), _tally([case for case in cases if examples[case].box])
    return (
        marked.patients >= least_patients
        and marked.benign >= _LEAST_MARKED_SHARE * everyone.benign
        and marked.malignant >= _LEAST_MARKED_SHARE * everyone.malignant
    )


def _marked_in_words(cases: Sequence[Case], examples: Mapping[Case, Example]) -> str:
    everyone, marked = _tally(cases), _tally([case for case in cases if examples[case].box])
    return (
        f"{marked.benign} of {everyone.benign} benign and {marked.malignant} of "
        f"{everyone.malignant} malignant training images"
    )


def _split(
    cases: Sequence[Case], seen: Collection[Case], recipe: Recipe, seed: int
) -> tuple[list[Case], list[Case]]:
    """Return the cases for the weights, and those to calibrate on, which no source has seen."""
    known, new = [c for c in cases if c in seen], [c for c in cases if c not in seen]
    try:
        learned, aside = split_calibration(new, recipe.calibration_share, seed)
    except SonotraceError as error:
        if not known:
            raise
        raise SonotraceError(
            f"The model to start from has seen the patients of {count(len(known), 'image')}, "
            f"who therefore do not count. {error}"
        ) from error
    return learned + known, aside


def _usable_cases(cohort: LoadedCohort, hold_out_fold: int | None) -> list[Case]:
    cases = list(cohort.cases)
    if hold_out_fold is not None:
        cases, held_out = split_fold(cases, hold_out_fold)
        if linked := len(cohort.cases) - len(cases) - len(held_out):
            log.info(
                "Fold %d shares patients or scans with %s elsewhere, also kept from its training.",
                *(hold_out_fold, count(linked, "image")),
            )
    return [case for case in cases if case in cohort.examples and case.label is not Label.NORMAL]


def _teacher_notes(concepts: Sequence[LearnedConcept], recipe: Recipe) -> list[str]:
    method = find_method(recipe.method)
    if not method.taught:
        return [f"The recipe's method ({method.title}) learns no concepts, so none are shown."]
    if not concepts:
        return [
            f"There is no teacher: no concept has {LEAST_PATIENTS} patients at each of two levels, "
            "in reports or measured from outlines. This is a plain encoder, and shows no concepts."
        ]
    if method is not Trace:
        return [
            f"This is {method.title}, a method to compare with. It shows no concepts: only TRACE's "
            "give exact shares of the answer and can be corrected."
        ]
    return []


def _tally(cases: Sequence[Case]) -> Tally:
    malignant = sum(case.label is Label.MALIGNANT for case in cases)
    patients = len({case.group for case in cases})
    return Tally(patients=patients, benign=len(cases) - malignant, malignant=malignant)
