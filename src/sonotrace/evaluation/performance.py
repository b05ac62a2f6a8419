"""Discrimination, and the decisions at the frozen threshold."""

import numpy as np

from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.resampling import Statistic
from sonotrace.records import Frozen


class Performance(Frozen):
    """How well some cases were told apart. A metric that is undefined for them is None.

    An unanswered malignant case is a false negative, and a benign one a false positive.
    """

    n: int
    benign: int
    malignant: int
    auc: Estimate | None
    accuracy: Estimate | None
    f1: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    true_positives: int
    false_negatives: int
    true_negatives: int
    false_positives: int


def performance(outcomes: Outcomes) -> Performance:
    """Measure every metric, with its interval."""
    malignant, correct = outcomes.malignant, outcomes.correct
    positive = malignant == correct
    return Performance(
        n=len(outcomes),
        benign=int((~malignant).sum()),
        malignant=int(malignant.sum()),
        auc=outcomes.auc().estimate,
        accuracy=outcomes.share_correct(np.ones_like(correct)).estimate,
        f1=f1(outcomes).estimate,
        sensitivity=outcomes.share_correct(malignant).estimate,
        specificity=outcomes.share_correct(~malignant).estimate,
        ppv=outcomes.share_correct(positive).estimate,
        npv=outcomes.share_correct(~positive).estimate,
        true_positives=int((malignant & correct).sum()),
        false_negatives=int((malignant & ~correct).sum()),
        true_negatives=int((~malignant & correct).sum()),
        false_positives=int((~malignant & ~correct).sum()),
    )


def f1(outcomes: Outcomes) -> Statistic:
    """F1 rises with the share correct among all but the true negatives, and takes its interval."""
    share = outcomes.share_correct(outcomes.malignant | ~outcomes.correct)
    ends = {name: 2 * end / (1 + end) for name, end in share.estimate or ()}
    return Statistic(2 * share.values / (1 + share.values), Estimate(**ends) if ends else None)
