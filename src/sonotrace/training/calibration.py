"""A probability and a threshold, from patients that the weights never saw."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv, expit

from sonotrace.cohort.case import SYNTHETIC, Case, Label
from sonotrace.errors import SonotraceError
from sonotrace.inference.assessment import Assessment
from sonotrace.inference.card import Calibration, ModelCard, OperatingPoint, Tally
from sonotrace.progress import count

# A slope at or below zero would turn the concepts' risk order round.
_SLOPES = (0.01, 10)
_LEAST_CANCERS = 10
_LEAST_BENIGN = 5
# With fewer, a sensitivity of 90% may be ten points short, so the model says how unsure it is.
_ENOUGH_CANCERS = 50
# A note that begins like this is about one calibration, and goes when that is replaced.
_ABOUT_THRESHOLD = "The threshold "


@dataclass(frozen=True)
class Assurance:
    """How sure the sensitivity is, at the `rank`-th lowest score of so many independent cancers.

    Whatever the scores' distribution, the share of new cancers at or above that score follows
    Beta(cancers + 1 - rank, rank).
    """

    cancers: int
    rank: int

    @property
    def expected(self) -> float:
        return 1 - self.rank / (self.cancers + 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The range that holds the true sensitivity after 95% of calibrations."""
        low, high = betaincinv(self.cancers + 1 - self.rank, self.rank, [0.025, 0.975])
        return float(low), float(high)

    def note(self, patients: str) -> str:
        """Say what to expect, given what to call those who set the threshold."""
        return (
            f"{_ABOUT_THRESHOLD}was set on {self.cancers} {patients} with cancer. On new patients "
            f"like them, expect a sensitivity of {self.expected:.0%} (95% interval "
            "{:.1%} to {:.1%}).".format(*self.interval)
        )


def fit_calibration(logits: Sequence[float], malignant: Sequence[bool]) -> Calibration:
    """Platt scaling, with his softened labels, which keep a small, separable set finite."""
    x, y = np.array(logits), np.array(malignant)
    soft = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        z = line[0] * x + line[1]
        error = expit(z) - soft
        return (np.logaddexp(0, z) - soft * z).sum(), np.array([error @ x, error.sum()])

    slope, intercept = minimize(loss, [1, 0], jac=True, bounds=[_SLOPES, (None, None)]).x
    return Calibration(slope=slope, intercept=intercept)


def least_confidence(confidences: Sequence[float]) -> float:
    """Return the line below which there is no mass, from the locator's confidence in true masses.

    It is half of what nineteen in twenty reach, since masses look less clear at another hospital.
    """
    return float(np.quantile(confidences, 0.05)) / 2


def misses_allowed(cancers: int, sensitivity: float) -> int:
    """Return how many of the calibration cancers may fall below the threshold.

    A new cancer falls below the k-th lowest of n with probability k / (n + 1). The result is
    negative if there are too few cancers to promise `sensitivity` even at the lowest.
    """
    return math.floor((1 - sensitivity) * (cancers + 1) + 1e-9) - 1


def calibrated(
    card: ModelCard, answers: Mapping[Case, Assessment], sensitivity: float
) -> ModelCard:
    """Return a new model's card with its calibration, threshold, typical scores and any caveat."""
    known = [(answer, case.label is Label.MALIGNANT) for case, answer in answers.items()]
    scored = [(answer.logit, malignant) for answer, malignant in known if answer.logit is not None]
    cancers = sorted(logit for logit, is_cancer in scored if is_cancer)
    if not cancers or len(cancers) == len(scored):
        raise SonotraceError(
            "The trained model finds no mass in the calibration images of one class, so it "
            "cannot be calibrated. Train for more epochs, and check that the masks fit."
        )
    calibration = fit_calibration(*zip(*scored, strict=True))
    # A patient's images are not independent, so the share that may be missed is set by the
    # number of patients. An unanswered cancer is already a miss.
    images, patients = sum(malignant for _, malignant in known), _patients(answers, Label.MALIGNANT)
    allowed = misses_allowed(patients, sensitivity)
    misses = allowed * images // patients - (images - len(cancers))
    notes = card.training.notes
    if misses < 0:
        notes += (
            f"{_ABOUT_THRESHOLD}rests on {count(patients, 'patient')} with cancer, with "
            f"{len(cancers)} of their {count(images, 'image')} answered: too few to promise "
            f"{sensitivity:.0%} sensitivity.",
        )
    elif patients < _ENOUGH_CANCERS:
        notes += (Assurance(patients, 1 + allowed).note("patients"),)
    if calibration.slope <= _SLOPES[0]:
        notes += ("On the patients set aside in training this model is no better than chance.",)
    cut = cancers[max(misses, 0)]
    return _updated(card, calibration, cut, known, notes)


def require_enough(cases: Collection[Case], sensitivity: float) -> None:
    """Refuse local cases that are too few to say anything about the sensitivity."""
    cancers, benign = _patients(cases, Label.MALIGNANT), _patients(cases, Label.BENIGN)
    needed = max(_LEAST_CANCERS, math.ceil(sensitivity / (1 - sensitivity) - 1e-6))
    if cancers < needed or benign < _LEAST_BENIGN:
        raise SonotraceError(
            f"There are too few {'cancers' if cancers < needed else 'benign masses'} to calibrate "
            f"for {100 * sensitivity:g}% sensitivity. That takes at least {needed} patients with "
            f"cancer and {_LEAST_BENIGN} with a benign mass, and the data has {cancers} and "
            f"{benign} that are readable and new to the model. Add cases."
        )


def recalibrated(
    card: ModelCard, answers: Mapping[Case, Assessment], sensitivity: float
) -> tuple[ModelCard, Assurance]:
    """Return the card with its calibration and threshold refitted on a new site's masses."""
    require_enough(answers, sensitivity)
    # A patient's images are not independent, so each patient counts once, by the hardest image.
    hardest: dict[str | Case, float] = {}
    for case, answer in answers.items():
        if case.label is Label.MALIGNANT:
            logit = -math.inf if answer.logit is None else answer.logit
            hardest[case.group or case] = min(logit, hardest.get(case.group or case, math.inf))
    cancers = sorted(hardest.values())
    unanswered = cancers.count(-math.inf)
    logits = {case: answer.logit for case, answer in answers.items() if answer.logit is not None}
    if len(cancers) - unanswered < _LEAST_CANCERS / 2 or not _patients(logits, Label.BENIGN):
        raise SonotraceError(
            f"The model answers only {len(logits)} of {count(len(answers), 'image')}, too few to "
            "calibrate on. `sonotrace predict` says why for each."
        )
    malignant = [case.label is Label.MALIGNANT for case in logits]
    calibration = fit_calibration(list(logits.values()), malignant)
    if calibration.slope <= _SLOPES[0]:
        raise SonotraceError(
            "On these cases the model is no better than chance, which calibration cannot mend. "
            "Check the labels, or train on local data."
        )
    allowed = misses_allowed(len(cancers), sensitivity)
    assurance = Assurance(len(cancers), 1 + max(allowed, unanswered))
    notes = [note for note in card.training.notes if not note.startswith(_ABOUT_THRESHOLD)]
    notes.append(assurance.note("local patients"))
    if unanswered > allowed:
        notes.append(
            f"{_ABOUT_THRESHOLD}cannot promise {100 * sensitivity:g}% sensitivity, because the "
            f"model gave no answer for a cancer in {count(unanswered, 'patient')}."
        )
    if any(case.dataset == SYNTHETIC for case in answers):
        notes.append(f"{_ABOUT_THRESHOLD}comes from synthetic phantoms, and fits no real scan.")
    known = [(answer, case.label is Label.MALIGNANT) for case, answer in answers.items()]
    card = _updated(card, calibration, cancers[assurance.rank - 1], known, notes)
    labels = [case.label for case in answers]
    tally = Tally(
        patients=_patients(answers, Label.BENIGN, Label.MALIGNANT),
        benign=labels.count(Label.BENIGN),
        malignant=labels.count(Label.MALIGNANT),
    )
    changes = {"local": (*card.local, tally), "recipe": card.recipe | {"sensitivity": sensitivity}}
    return card.model_copy(update=changes), assurance


def _patients(cases: Iterable[Case], *labels: Label) -> int:
    return len({case.group or case for case in cases if case.label in labels})


def _updated(
    card: ModelCard,
    line: Calibration,
    cut: float,
    known: Sequence[tuple[Assessment, bool]],
    notes: Sequence[str],
) -> ModelCard:
    """Return the card with a new calibration, its threshold at the logit `cut`."""
    readings = [answer.concepts for answer, _ in known if answer.concepts]
    cancers = [answer.logit for answer, malignant in known if malignant]
    missed = sum(logit is None or logit < cut for logit in cancers)
    concepts = tuple(
        concept.model_copy(
            update={"typical": float(np.mean([found[concept.name].score for found in readings]))}
        )
        for concept in card.concepts
    )
    return card.model_copy(
        update={
            "calibration": line,
            "threshold": line.probability(cut),
            "operating_point": OperatingPoint(
                images=len(known), cancers=len(cancers), missed=missed
            ),
            "concepts": concepts,
            "training": card.training.model_copy(update={"notes": tuple(notes)}),
        }
    )
