"""The decision curve of Vickers and Elkin."""

import numpy as np

from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.resampling import percentiles
from sonotrace.records import Frozen

_RISKS = [percent / 100 for percent in range(1, 61)]


class NetBenefit(Frozen):
    """Cancers found per image, less needless biopsies at the odds of `risk`.

    Attributes:
        risk: The probability from which a biopsy is thought worth while.
        model: From a biopsy of every mass that the model puts at that probability or above.
        biopsy_all: From a biopsy of every mass.
    """

    risk: float
    model: Estimate
    biopsy_all: float


def decision_curve(outcomes: Outcomes) -> tuple[NetBenefit, ...]:
    """Measure net benefit. An unanswered cancer is missed, and an unanswered benign biopsied."""
    curve = []
    for risk in _RISKS:
        worth = np.where(outcomes.malignant, 1, -risk / (1 - risk))
        biopsied = np.where(outcomes.answered, outcomes.scores >= risk, ~outcomes.malignant)
        if model := percentiles(outcomes.sample.mean(worth * biopsied)):
            curve.append(NetBenefit(risk=risk, model=model, biopsy_all=worth.mean()))
    return tuple(curve)
