"""From kept answers to the numbers in a cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.metrics import silhouette_samples

from sonotrace.cohort.case import Label
from sonotrace.evaluation.intervals import Estimate
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.performance import f1
from sonotrace.evaluation.resampling import DRAWS, Statistic, percentiles
from sonotrace.study.datasets import Test
from sonotrace.study.schedule import Schedule
from sonotrace.study.store import Answers, Store
from sonotrace.study.tables import Column
from sonotrace.study.variants import Variant

METRICS = {"auc": "AUC", "accuracy": "accuracy", "f1": "F1"}
SEPARATION = "separation"
THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Result:
    """One run's answers beside the truth."""

    test: Test
    answers: Answers

    @cached_property
    def outcomes(self) -> Outcomes:
        chances = np.array(self.answers.probabilities, float)
        answered = ~np.isnan(chances)
        return Outcomes(
            self.test.data.sample[np.array(self.test.places)],
            np.array([case.label is Label.MALIGNANT for case in self.test.cases]),
            np.where(answered, chances, THRESHOLD),
            answered,
            chances >= THRESHOLD,
        )

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        outcomes = self.outcomes
        everyone = np.ones(len(outcomes), bool)
        return {
            "auc": outcomes.auc(),
            "accuracy": outcomes.share_correct(everyone),
            "f1": f1(outcomes),
        }

    @cached_property
    def separation(self) -> Statistic:
        """The mean silhouette of the two classes, in the space that the classifier read."""
        shown = self.outcomes[self.outcomes.answered]
        values = np.full(1 + DRAWS, np.nan)
        if self.answers.bottlenecks and np.bincount(shown.malignant, minlength=2).min() > 1:
            features = np.array(self.answers.bottlenecks)
            values = shown.sample.mean(silhouette_samples(features, shown.malignant))
        return Statistic(values, percentiles(values))


@dataclass(frozen=True)
class Cell:
    """The finished runs of a variant on a column, by their turn among the `planned` ones."""

    results: Mapping[int, Result]
    planned: int

    @property
    def concepts(self) -> list[int]:
        """How many concepts each run learned."""
        return [len(result.answers.concepts) for result in self.results.values()]

    @property
    def complete(self) -> bool:
        return len(self.results) == self.planned > 0

    def statistic(self, metric: str) -> Statistic:
        """Return the mean over the runs. The interval resamples patients, and not runs."""
        results = list(self.results.values())
        each = [
            one.separation if metric == SEPARATION else one.statistics[metric] for one in results
        ]
        if len(each) == 1:
            return each[0]
        values = np.mean([one.values for one in each], axis=0)
        if metric == "auc":
            data, places = results[0].test.data, _places(results)
            malignant = np.array([data.cases[place].label is Label.MALIGNANT for place in places])
            return data.sample[np.array(places)].with_auc_interval(values, malignant)
        estimate = percentiles(values)
        # Perfect scores are the same in every draw, which does not make them certain.
        certain = estimate and estimate.low == estimate.high and estimate.value in {0, 1}
        return Statistic(values, each[0].estimate if certain else estimate)

    def minus(self, other: Cell, metric: str) -> Estimate | None:
        """Return the paired difference, over the turns that both have finished."""
        if not (turns := sorted(self.results.keys() & other.results.keys())):
            return None
        new, old = (Cell({t: cell.results[t] for t in turns}, len(turns)) for cell in (self, other))
        return new.statistic(metric).minus(old.statistic(metric))

    @property
    def images(self) -> int:
        return len(_places(list(self.results.values())))

    @property
    def unanswered(self) -> float:
        """The share of answers that are missing, for want of a mass or a readable image."""
        answered = [result.outcomes.answered for result in self.results.values()]
        return 1 - float(np.concatenate(answered).mean())


class Measures:
    """The cells of a study, as the store stands when each is first asked for."""

    def __init__(self, schedule: Schedule, store: Store) -> None:
        self._schedule, self._store = schedule, store
        self._cells: dict[tuple[str, Column], Cell] = {}

    def cell(self, variant: Variant, column: Column) -> Cell:
        if (variant.key, column) not in self._cells:
            planned = self._schedule.behind(variant, column)
            results = {
                turn: Result(test, answers)
                for turn, (run, test) in enumerate(planned)
                if (answers := self._store.answers(run, test))
            }
            self._cells[variant.key, column] = Cell(results, len(planned))
        return self._cells[variant.key, column]


def _places(results: Sequence[Result]) -> list[int]:
    return sorted({place for result in results for place in result.test.places})
