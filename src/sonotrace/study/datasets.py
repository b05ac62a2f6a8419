"""The data sets of a study, and the part that each one plays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from sonotrace.cohort.case import SYNTHETIC, Case, Label
from sonotrace.cohort.loading import LoadedCohort
from sonotrace.cohort.reading.layouts import PUBLIC_NAMES, ardakani, breast, bus_bra, bus_uc, busi
from sonotrace.cohort.splits import assign_folds, split_fold
from sonotrace.evaluation.resampling import Sample, numbered


@dataclass(frozen=True, eq=False)
class DataSet:
    """Cases of a loaded cohort. A set that was not given has none."""

    title: str
    cases: Sequence[Case]
    cohort: LoadedCohort

    @cached_property
    def digest(self) -> str:
        """Equal for the same images, labels, teachers and groups, wherever they lie."""
        digest = hashlib.sha256(numbered(case.group for case in self.cases).tobytes())
        for case in self.cases:
            said = {
                name: [(sorted(levels), weight) for levels, weight in descriptor.shares]
                for name, descriptor in case.descriptors.items()
            }
            digest.update(repr((case.label, case.fold, case.birads, sorted(said.items()))).encode())
            if example := self.cohort.examples.get(case):
                digest.update(repr((example.box, example.pixels.shape)).encode())
                for array in (example.pixels, example.packed_outline):
                    digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def sample(self) -> Sample:
        """The bootstrap's draws, which every cell on this set shares, so any two are paired."""
        return Sample.of(case.group for case in self.cases)

    @cached_property
    def marked(self) -> int:
        """How many images have an outline or a box."""
        examples = self.cohort.examples
        return sum(bool(examples[case].box) for case in self.cases if case in examples)

    @property
    def synthetic(self) -> bool:
        return any(case.dataset == SYNTHETIC for case in self.cases)

    def folds(self, *, shuffled: bool) -> list[int]:
        return sorted(set(assign_folds(self._to_split(shuffled)).values()))

    def split(self, fold: int, *, shuffled: bool) -> tuple[list[Case], Test]:
        """Return the cases to learn from, and the test. Only a `shuffled` split parts groups."""
        cases = self._to_split(shuffled)
        places = {case: place for place, case in enumerate(cases)}
        learned, held_out = (
            [places[case] for case in side if case.label is not Label.NORMAL]
            for side in split_fold(cases, fold)
        )
        return [self.cases[place] for place in learned], Test(self, tuple(held_out))

    def apart_from(self, other: DataSet) -> Test:
        """Return the test of every mass that shares no patient or scan with another set."""
        seen = {case.group for case in other.cases}
        new = [case.label is not Label.NORMAL and case.group not in seen for case in self.cases]
        return Test(self, tuple(np.flatnonzero(new).tolist()))

    def _to_split(self, shuffled: bool) -> Sequence[Case]:
        if not shuffled:
            return self.cases
        return [replace(case, group=str(n), fold=None) for n, case in enumerate(self.cases)]


@dataclass(frozen=True)
class Test:
    """Benign and malignant cases to score, by their places in a data set."""

    __test__ = False

    data: DataSet
    places: tuple[int, ...]

    @property
    def cases(self) -> list[Case]:
        return [self.data.cases[place] for place in self.places]

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(repr((self.data.digest, self.places)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Roles:
    """The data sets by their parts.

    Attributes:
        source: What the zero-shot models learn from: BUS-BRA, or else the user's first own set.
        busi: BUSI, whose copies make a random split leak.
        breast: BrEaST, whose teacher is real reports.
        external: Those that are only tested on, by name.
    """

    source: DataSet
    busi: DataSet
    breast: DataSet
    external: Mapping[str, DataSet]

    @property
    def trained(self) -> list[DataSet]:
        return [self.source, self.busi, self.breast]

    @property
    def targets(self) -> list[DataSet]:
        return [self.busi, self.breast, *self.external.values()]

    @property
    def shuffled(self) -> DataSet:
        """The set to split at random: BUSI or, for want of it, a user's own."""
        own = self.source.title != bus_bra.NAME
        return self.source if own and not self.busi.cases else self.busi


def cast(cohort: LoadedCohort, *, phantom_source: int | None = None) -> Roles:
    """Sort a cohort into its data sets. The study's own phantoms part at `phantom_source`."""
    found: dict[str, list[Case]] = {}
    for place, case in enumerate(cohort.cases):
        name = case.dataset
        if phantom_source:
            name = "Phantoms A" if place < phantom_source else "Phantoms B"
        found.setdefault(name, []).append(case)
    own = [name for name in found if name not in PUBLIC_NAMES]
    shorts = [Path(name).name for name in own]

    def take(name: str) -> DataSet:
        cases = found.pop(name, [])
        if name == busi.NAME:
            name += str(sum(case.label is not Label.NORMAL for case in cases) or 647)
        short = Path(name).name
        return DataSet(short if shorts.count(short) == 1 else name, cases, cohort)

    source = take(own[0] if own and bus_bra.NAME not in found else bus_bra.NAME)
    trained = take(busi.NAME), take(breast.NAME)
    external = {name: take(name) for name in dict.fromkeys([bus_uc.NAME, ardakani.NAME, *found])}
    return Roles(source, *trained, external)
