"""The bootstrap over patients. Every statistic of a run shares its draws, so any two are paired."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sonotrace.evaluation.intervals import (
    Estimate,
    auc_score_interval,
    recovered_difference,
    wilson,
)

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Places = NDArray[np.intp]

DRAWS = 2000
# With fewer patients than this, their spread says too little about the next ones.
_FEW = 10


def numbered(keys: Iterable[Hashable]) -> Places:
    """Number equal keys alike, from 0, in the order in which they first come."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def ratio(above: Numbers, below: Numbers) -> Numbers:
    """Divide, giving NaN where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)


def percentiles(values: Numbers) -> Estimate | None:
    """Return the estimate from a statistic of the sample and of each draw, shape (1 + draws,)."""
    value = float(values[0])
    if np.isnan(value):
        return None
    low, high = np.nanquantile(values, [0.025, 0.975])
    return Estimate(value=value, low=min(low, value), high=max(high, value))


@dataclass(frozen=True, eq=False)
class Statistic:
    """An estimate, and the values behind it, shape (1 + draws,). NaN is undefined."""

    values: Numbers
    estimate: Estimate | None

    def minus(self, other: Self) -> Estimate | None:
        """Return the paired difference."""
        paired = percentiles(self.values - other.values)
        if not (paired and self.estimate and other.estimate):
            return None
        # Two perfect scores are equal in every draw, which does not show that they are equal.
        if paired.low == paired.high and self.estimate.value in {0, 1}:
            return recovered_difference(self.estimate, other.estimate)
        return paired


@dataclass(frozen=True, eq=False)
class Sample:
    """Cases, and how often each draw takes them.

    Attributes:
        groups: Each case's group, shape (cases,).
        counts: How often each group is drawn, shape (groups, 1 + draws). The first column is
            the sample itself.
    """

    groups: Places
    counts: NDArray[np.uint8]

    @classmethod
    def of(cls, groups: Iterable[Hashable]) -> Self:
        """Draw groups with replacement. The same groups always give the same draws."""
        numbers = numbered(groups)
        size = int(numbers.max(initial=-1)) + 1
        counts = np.ones((1 + DRAWS, size), np.uint8)
        random = np.random.default_rng(0)
        for draw in counts[1:] if size else ():
            draw[:] = np.bincount(random.integers(size, size=size), minlength=size)
        return cls(numbers, np.ascontiguousarray(counts.T))

    def __getitem__(self, chosen: Flags | Places) -> Self:
        return type(self)(self.groups[chosen], self.counts)

    @property
    def patients(self) -> int:
        return len(np.unique(self.groups))

    def total(self, values: Numbers | Flags) -> Numbers:
        """Sum a value of each case, in the sample and in each draw."""
        sums = np.bincount(self.groups, values, len(self.counts)).astype(np.float64)
        used = np.flatnonzero(sums)
        totals: Numbers = np.einsum("g,gd->d", sums[used], self.counts[used])
        return totals

    def mean(self, values: Numbers | Flags) -> Numbers:
        return ratio(self.total(values), self.total(np.ones(len(values))))

    def share(self, hits: Flags) -> Statistic:
        """Return the share of cases that are hits.

        Percentiles collapse near 0 and 100%. So the draws tell how many independent cases these
        are worth, and the interval is Wilson's for that many.
        """
        values = self.mean(hits)
        if not len(hits):
            return Statistic(values, None)
        value, variance = float(values[0]), float(np.nanvar(values))
        worth = len(hits) ** 2 / float((np.bincount(self.groups) ** 2).sum())
        if variance > 1e-12 and self.patients >= _FEW:
            worth = min(max(value * (1 - value) / variance, worth), len(hits))
        return Statistic(values, wilson(value, worth))

    def share_gained(self, new: Flags, old: Flags) -> Estimate | None:
        """Return the paired difference between two shares: those gained, less those lost."""
        gained, lost = self.share(new & ~old).estimate, self.share(old & ~new).estimate
        if not (gained and lost):
            return None
        neither = (1 - gained.value) * (1 - lost.value)
        correlation = -((gained.value * lost.value / neither) ** 0.5) if neither else 0
        return recovered_difference(gained, lost, correlation)

    def auc(self, scores: Numbers, positive: Flags) -> Statistic:
        """Return the chance that a positive case outscores a negative one. A tie counts half."""
        return self.with_auc_interval(self._aucs(scores, positive), positive)

    def with_auc_interval(self, values: Numbers, positive: Flags) -> Statistic:
        """Take the percentiles of an AUC, and widen them where they cannot be trusted."""
        estimate = percentiles(values)
        patients = self[positive].patients, self[~positive].patients
        if estimate and (min(patients) < _FEW or not 0 < estimate.low < estimate.high < 1):
            safe = auc_score_interval(estimate.value, *patients)
            low, high = min(estimate.low, safe.low), max(estimate.high, safe.high)
            estimate = Estimate(value=estimate.value, low=low, high=high)
        return Statistic(values, estimate)

    def _aucs(self, scores: Numbers, positive: Flags) -> Numbers:
        order = np.argsort(scores[~positive])
        negatives = scores[~positive][order]
        below = np.zeros((len(order) + 1, 1 + DRAWS), np.int32)
        below[1:] = self.counts[self.groups[~positive][order]]
        # Row by row, this is several times as fast as `cumsum` down the columns.
        for row in range(len(order)):
            below[row + 1] += below[row]
        beaten = below[np.searchsorted(negatives, scores[positive], "left")]
        beaten += below[np.searchsorted(negatives, scores[positive], "right")]
        weights = self.counts[self.groups[positive]]
        wins = np.einsum("cd,cd->d", weights, beaten, dtype=np.float64)
        return ratio(wins / 2, weights.sum(axis=0, dtype=np.float64) * below[-1])
