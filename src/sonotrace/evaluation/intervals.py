"""Estimates, and the score intervals that hold where resampling has nothing to vary."""

import math

from scipy.optimize import brentq
from scipy.special import ndtri

from sonotrace.records import Frozen

_Z = float(ndtri(0.975))


class Estimate(Frozen):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def words(self, style: str = ".3f") -> str:
        """Return "0.912 (0.884 to 0.937)"."""
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


def in_words(estimate: Estimate | None, style: str = ".3f") -> str:
    """Spell an estimate, or say that there is none."""
    return estimate.words(style) if estimate else "undefined"


def wilson(share: float, trials: float) -> Estimate:
    """Return Wilson's interval for a share of independent trials."""
    pull = _Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = max(centre - reach, 0), min(centre + reach, 1)
    return Estimate(value=share, low=min(low, share), high=max(high, share))


def auc_score_interval(auc: float, positives: int, negatives: int) -> Estimate:
    """Return the AUCs from which `auc` lies within 1.96 of their Hanley-McNeil errors."""
    others = (positives + negatives) / 2 - 1

    def excess(true: float) -> float:
        shared = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
        return (auc - true) ** 2 - _Z**2 * true * (1 - true) * shared / (positives * negatives)

    inside = min(max(auc, 1e-12), 1 - 1e-12)
    low = brentq(excess, 0, inside) if auc > 0 else 0
    high = brentq(excess, inside, 1) if auc < 1 else 1
    return Estimate(value=auc, low=low, high=high)


def recovered_difference(new: Estimate, old: Estimate, correlation: float = 0) -> Estimate:
    """Return `new` minus `old`, with an interval made from theirs, after Newcombe."""

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    value = new.value - old.value
    return Estimate(
        value=value,
        low=value - reach(new.value - new.low, old.high - old.value),
        high=value + reach(new.high - new.value, old.value - old.low),
    )
