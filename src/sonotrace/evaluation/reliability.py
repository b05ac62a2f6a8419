"""Whether the probabilities mean what they say."""

import numpy as np

from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.resampling import percentiles, ratio
from sonotrace.records import Frozen

BINS = 10


class Bin(Frozen):
    """The images with a probability from `start` to the next bin's, and the share malignant."""

    start: float
    n: int
    predicted: float
    observed: Estimate | None


class Reliability(Frozen):
    """Calibration, over the `n` images that have a probability.

    Attributes:
        error: The mean gap between probability and outcome, over ten bins of equal width.
        brier: The mean squared error.
        excess: The mean probability, less the share malignant.
        bins: Those that are not empty.
    """

    n: int
    error: Estimate | None
    brier: Estimate | None
    excess: Estimate | None
    bins: tuple[Bin, ...]


def reliability(outcomes: Outcomes) -> Reliability:
    """Measure calibration."""
    answered = outcomes[outcomes.answered]
    sample, gaps = answered.sample, answered.scores - answered.malignant
    places = np.minimum((answered.scores * BINS).astype(int), BINS - 1)
    totals = np.array([sample.total(gaps * (places == place)) for place in range(BINS)])
    sizes = sample.total(np.ones_like(gaps))
    error = percentiles(ratio(np.abs(totals).sum(axis=0), sizes))
    if error:
        # Noise only ever adds to this error, so its percentiles never reach a true zero. It
        # cannot be further from the truth than the bins' gaps are from theirs.
        strays = np.abs(totals / np.maximum(sizes, 1) - totals[:, :1] / sizes[0]).sum(axis=0)
        low = max(error.value - float(np.quantile(strays, 0.95)), 0)
        error = Estimate(value=error.value, low=min(low, error.low), high=error.high)
    binned = {int(place): answered[places == place] for place in np.unique(places)}
    return Reliability(
        n=len(answered),
        error=error,
        brier=percentiles(sample.mean(gaps**2)),
        excess=percentiles(sample.mean(gaps)),
        bins=tuple(
            Bin(
                start=place / BINS,
                n=len(cases),
                predicted=cases.scores.mean(),
                observed=cases.sample.share(cases.malignant).estimate,
            )
            for place, cases in binned.items()
        ),
    )
