"""The one rule by which every claim is judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.resampling import percentiles
from sonotrace.study.measures import METRICS, Measures
from sonotrace.study.tables import Column
from sonotrace.study.variants import Variant

MARGIN = 0.02
"""How far behind still counts as "about as good"."""


class Verdict(StrEnum):
    """What the measurements say of a claim."""

    SUPPORTED = "supported"
    NOT_SUPPORTED = "not supported"
    TOO_CLOSE = "too close to tell"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Difference:
    """`ahead` minus `behind` and, if there is a `baseline` pair, minus that pair's difference."""

    ahead: Variant
    behind: Variant
    column: Column
    metric: str
    baseline: tuple[Variant, Variant] | None = None

    @property
    def title(self) -> str:
        metric = METRICS.get(self.metric, self.metric)
        since = ", less the same at 100%" if self.baseline else ""
        pair = f"({self.ahead.title}) minus ({self.behind.title})"
        return f"{self.column.title}, {metric}, {pair}{since}"

    def measured(self, measures: Measures) -> Estimate | None:
        """Return the estimate, if all its runs are done, had their teacher, and define it."""
        variants = self.ahead, self.behind, *(self.baseline or ())
        cells = [measures.cell(variant, self.column) for variant in variants]
        for variant, cell in zip(variants, cells, strict=True):
            if not cell.complete or (variant.needs_teacher and 0 in cell.concepts):
                return None
        if not self.baseline:
            return cells[0].minus(cells[1], self.metric)
        a, b, c, d = (cell.statistic(self.metric).values for cell in cells)
        return percentiles((a - b) - (c - d))


@dataclass(frozen=True)
class Claim:
    """Says that differences are above `-margin`: all of them, or as many as it `needs`."""

    where: str
    text: str
    differences: Sequence[Difference]
    margin: float = 0
    needs: int | None = None


def verdict_of(estimates: Sequence[Estimate], margin: float, needs: int) -> Verdict:
    """Judge by the 95% intervals alone."""
    if sum(estimate.low > -margin for estimate in estimates) >= needs:
        return Verdict.SUPPORTED
    if sum(estimate.high >= -margin for estimate in estimates) < needs:
        return Verdict.NOT_SUPPORTED
    return Verdict.TOO_CLOSE


def judge(claim: Claim, measures: Measures) -> tuple[Verdict, str]:
    """Return the verdict, and the evidence for it."""
    possible = [one for one in claim.differences if not one.column.absent]
    absent = dict.fromkeys(title for one in claim.differences for title in one.column.absent)
    lacking = f"Not given: {', '.join(absent)}." if absent else ""
    if not possible:
        return Verdict.NOT_RUN, lacking
    known = [(estimate, one) for one in possible if (estimate := one.measured(measures))]
    if len(known) < len(possible):
        return Verdict.NOT_RUN, f"{len(known)} of its {len(possible)} differences are measured."
    needs, bar = claim.needs or len(known), 0 - claim.margin
    estimates = [estimate for estimate, _ in known]
    verdict = verdict_of(estimates, claim.margin, needs)
    end = "high" if verdict is Verdict.NOT_SUPPORTED else "low"
    estimate, deciding = sorted(known, key=lambda pair: -getattr(pair[0], end))[needs - 1]
    above, below = sum(one.low > bar for one in estimates), sum(one.high < bar for one in estimates)
    return verdict, (
        f"Needs {needs} of {len(known)} intervals above {bar:g}; {above} above, {below} below. "
        f"Deciding: {deciding.title}: {estimate.words('+.3f')}. {lacking}"
    ).strip()
