"""A probability and a threshold, from patients that the weights never saw."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sonotrace.errors import SonotraceError
from sonotrace.inference.assessment import Assessment
from sonotrace.inference.card import Calibration, ModelCard, OperatingPoint
from sonotrace.progress import count

# A slope at or below zero would turn the concepts' risk order round.
_SLOPES = (0.01, 10)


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


def misses_allowed(cancers: int, sensitivity: float) -> int:
    """Return how many of the calibration cancers may fall below the threshold.

    A new cancer falls below the k-th lowest of n with probability k / (n + 1). The result is
    negative if there are too few cancers to promise `sensitivity` even at the lowest.
    """
    return math.floor((1 - sensitivity) * (cancers + 1) + 1e-9) - 1


def calibrated(
    card: ModelCard, answers: Sequence[Assessment], malignant: Sequence[bool], sensitivity: float
) -> ModelCard:
    """Return the card with its calibration, threshold, typical scores and any caveat."""
    scored = [(a.logit, m) for a, m in zip(answers, malignant, strict=True) if a.logit is not None]
    cancers = sorted(logit for logit, is_cancer in scored if is_cancer)
    if not cancers or len(cancers) == len(scored):
        raise SonotraceError(
            "The trained model finds no mass in the calibration images of one class, so it "
            "cannot be calibrated. Train for more epochs, and check that the masks fit."
        )
    calibration = fit_calibration(*zip(*scored, strict=True))
    # An unanswered cancer is already a miss.
    misses = misses_allowed(sum(malignant), sensitivity) - (sum(malignant) - len(cancers))
    notes = card.training.notes
    if misses < 0:
        notes += (
            f"The threshold rests on {count(len(cancers), 'answered cancer')} of "
            f"{sum(malignant)}, too few to promise {sensitivity:.0%} sensitivity.",
        )
    if calibration.slope <= _SLOPES[0]:
        notes += ("On the calibration patients this model is no better than chance.",)
    readings = [answer.concepts for answer in answers if answer.concepts]
    concepts = tuple(
        concept.model_copy(
            update={"typical": float(np.mean([found[concept.name].score for found in readings]))}
        )
        for concept in card.concepts
    )
    return card.model_copy(
        update={
            "calibration": calibration,
            "threshold": calibration.probability(cancers[max(misses, 0)]),
            "operating_point": OperatingPoint(
                images=len(malignant),
                cancers=sum(malignant),
                missed=sum(malignant) - sum(logit >= cancers[max(misses, 0)] for logit in cancers),
            ),
            "concepts": concepts,
            "training": card.training.model_copy(update={"notes": notes}),
        }
    )
