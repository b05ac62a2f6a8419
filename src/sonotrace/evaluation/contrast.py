"""Two sets of answers to the same cases, and the paired differences between them."""

import numpy as np

from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.performance import f1
from sonotrace.evaluation.resampling import Flags, Statistic
from sonotrace.records import Frozen


class Paired(Frozen):
    """One metric of two sets of answers. The difference is `b` minus `a`."""

    a: Estimate | None
    b: Estimate | None
    difference: Estimate | None


class Contrast(Frozen):
    """The paired metrics, over `n` images of so many independent `patients`."""

    n: int
    patients: int
    auc: Paired
    accuracy: Paired
    f1: Paired
    sensitivity: Paired
    specificity: Paired


def contrast(a: Outcomes, b: Outcomes) -> Contrast:
    """Compare outcomes that share their cases and their draws."""

    def paired(first: Statistic, second: Statistic) -> Paired:
        return Paired(a=first.estimate, b=second.estimate, difference=second.minus(first))

    def shares(among: Flags) -> Paired:
        return Paired(
            a=a.share_correct(among).estimate,
            b=b.share_correct(among).estimate,
            difference=a.sample[among].share_gained(b.correct[among], a.correct[among]),
        )

    return Contrast(
        n=len(a),
        patients=a.sample.patients,
        auc=paired(a.auc(), b.auc()),
        accuracy=shares(np.ones_like(a.malignant)),
        f1=paired(f1(a), f1(b)),
        sensitivity=shares(a.malignant),
        specificity=shares(~a.malignant),
    )
