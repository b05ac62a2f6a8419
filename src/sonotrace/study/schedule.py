"""The runs that the tables need, each once, and the most useful first."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from sonotrace.cohort.case import Case
from sonotrace.study.datasets import DataSet, Roles, Test
from sonotrace.study.tables import Column, Table
from sonotrace.study.variants import Variant, Variants


@dataclass(eq=False)
class Run:
    """One model.

    Attributes:
        variant: How it is trained.
        data: What on.
        fold: The fold that it never sees.
        seed: Its seed.
        locator: The run that gives it its crops, unless it reads the whole image.
        zero_shot: Other data sets to test it on. One that has any keeps its weights, even if
            they are absent so far.
    """

    variant: Variant
    data: DataSet
    fold: int
    seed: int
    locator: Run | None
    zero_shot: dict[DataSet, Test] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        crops = self.locator and self.locator.key
        settings = self.variant.key, self.data.digest, self.fold, self.seed, crops
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]

    @cached_property
    def split(self) -> tuple[list[Case], Test]:
        return self.data.split(self.fold, shuffled=self.variant.shuffled)

    @property
    def tests(self) -> dict[DataSet, Test]:
        tests = {self.data: self.split[1], **self.zero_shot}
        return {data: test for data, test in tests.items() if test.places}

    @property
    def title(self) -> str:
        return f"{self.variant.title}; {self.data.title}, fold {self.fold}, seed {self.seed}"


class Schedule:
    """Every run of a study."""

    def __init__(self, tables: Sequence[Table], make: Variants, roles: Roles) -> None:
        self._size, self._source, self._locator = make.size, roles.source, make.locator()
        self._known: dict[str, Run] = {}
        places: dict[Run, tuple[int, int, int, int]] = {}
        for table in sorted(tables, key=lambda table: table.urgency):
            for column in table.columns:
                learned, tested = column.trained_on, column.tested_on
                zero_shot = {} if tested is learned else {tested: tested.apart_from(learned)}
                for row in table.rows:
                    for turn, run in enumerate(self._runs(row.variant, learned)):
                        for needed in filter(None, (run.locator, run)):
                            needed.zero_shot |= zero_shot
                            place = run.seed, table.urgency, turn, roles.trained.index(learned)
                            places.setdefault(needed, place)
        self.runs = sorted(places, key=places.__getitem__)

    def behind(self, variant: Variant, column: Column) -> list[tuple[Run, Test]]:
        """Return the runs of one cell, each with its test. They are in one order in every row."""
        runs = self._runs(variant, column.trained_on)
        return [(run, test) for run in runs if (test := run.tests.get(column.tested_on))]

    def needed_by(self, tables: Iterable[Table]) -> list[Run]:
        """Return the runs that some of the tables need, in the schedule's order."""
        needed = {
            one
            for table in tables
            for row, column in product(table.rows, table.columns)
            for run, _ in self.behind(row.variant, column)
            for one in (run, run.locator)
        }
        return [run for run in self.runs if run in needed]

    def _runs(self, variant: Variant, data: DataSet) -> list[Run]:
        folds = data.folds(shuffled=variant.shuffled)
        most = self._size.source_folds if data is self._source else self._size.other_folds
        wanted = min(most, len(folds))
        # Evenly spaced, as a set's first folds need not be typical of it.
        chosen = [folds[(2 * turn + 1) * len(folds) // (2 * wanted)] for turn in range(wanted)]

        def once(run: Run) -> Run:
            return self._known.setdefault(run.key, run)

        def locator(fold: int) -> Run | None:
            locates = variant.recipe.locate and data.marked
            return once(Run(self._locator, data, fold, 0, None)) if locates else None

        return [
            once(Run(variant, data, fold, seed, locator(fold)))
            for seed in range(self._size.seeds)
            for fold in chosen
        ]
