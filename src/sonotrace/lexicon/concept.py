"""What a concept is, and what a teacher can say about one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from sonotrace.errors import SonotraceError

Levels = frozenset[str]
"""Levels of one concept that are not told apart: "one of these"."""

_NOT_STATED = frozenset(
    {"", "?", "na", "n/a", "#n/a", "nan", "null", "unknown", "indefinable", "not reported"}
    | {"not applicable", "not available", "not mentioned", "not stated"}
)


class Importance(StrEnum):
    """The paper's hierarchy, which sets how often training hides a concept."""

    KEY = "key"
    MIDDLE = "middle"
    PERIPHERAL = "peripheral"


@dataclass(frozen=True)
class Descriptor:
    """What a teacher says about one concept: sets of levels, with weights that sum to 1."""

    shares: tuple[tuple[Levels, float], ...]

    @property
    def levels(self) -> Levels:
        """Every level that the teacher leaves possible."""
        return frozenset().union(*(levels for levels, _ in self.shares))


@dataclass(frozen=True)
class Concept:
    """One BI-RADS descriptor of a mass.

    Attributes:
        name: The product's spelling, which is also the column name.
        tiers: Levels from the lowest risk to the highest. Levels in one tier tie.
        importance: Its place in the paper's hierarchy.
        synonyms: Other spellings, in lower case and with spaces for hyphens, and the product's.
    """

    name: str
    tiers: tuple[tuple[str, ...], ...]
    importance: Importance
    synonyms: Mapping[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """Every level, lowest risk first."""
        return tuple(level for tier in self.tiers for level in tier)

    def rank(self, level: str) -> int:
        """Return the level's tier, from 0."""
        return next(rank for rank, tier in enumerate(self.tiers) if level in tier)

    def is_raised(self, levels: Levels, rank: int = 1) -> bool | None:
        """Say whether `levels` reach the tier `rank`, or None if only some do."""
        raised = {self.rank(level) >= rank for level in levels}
        return raised.pop() if len(raised) == 1 else None

    def spell(self, levels: Levels) -> str:
        """Name a set of levels: "oval", "not circumscribed" or "shadowing or combined"."""
        others = [level for level in self.levels if level not in levels]
        if len(levels) > 1 and len(others) == 1:
            return f"not {others[0]}"
        return " or ".join(level for level in self.levels if level in levels)

    def write(self, descriptor: Descriptor) -> str:
        """Return the table cell that `read` turns back into this reported descriptor."""
        return "+".join(self.spell(levels) for levels, _ in descriptor.shares)

    def together(self, named: Iterable[Levels]) -> Descriptor:
        """Combine levels that occur together: the highest risk teaches, and ties share equally."""
        distinct = set(named)
        # "Not circumscribed, indistinct" says no more than "indistinct".
        precise = [levels for levels in distinct if not any(other < levels for other in distinct)]
        floors = {levels: min(map(self.rank, levels)) for levels in precise}
        highest = [levels for levels in precise if floors[levels] == max(floors.values())]
        highest.sort(key=lambda levels: sorted(map(self.levels.index, levels)))
        return Descriptor(tuple((levels, 1 / len(highest)) for levels in highest))

    def read(self, text: str) -> Descriptor | None:
        """Read a table cell such as "Indistinct + spiculated". None means that it says nothing."""
        if _plain(text) in _NOT_STATED:
            return None
        parts = [text] if self._one_of(text) else re.split(r"[+&,;/]|\s-\s|\band\b", text.lower())
        named = [self._one_of(part) for part in parts]
        if not all(named):
            raise SonotraceError(
                f'{self.name} "{text}" is not a BI-RADS {self.name.replace("_", " ")} term. '
                f"Use one of {', '.join(self.levels)}, or leave the cell empty."
            )
        descriptor = self.together(named)
        vacuous = any(len(levels) == len(self.levels) for levels, _ in descriptor.shares)
        return None if vacuous else descriptor

    def _one_of(self, text: str) -> Levels:
        """Return the levels that `text` allows, or none if it is not understood."""
        text = self.synonyms.get(_plain(text), _plain(text))
        if text in self.levels:
            return frozenset({text})
        if " or " in text:
            # "Not oval or round" can be read in two ways.
            if text.startswith("not ") and text.split(" or ")[0] not in self.levels:
                return frozenset()
            options = [self._one_of(option) for option in text.split(" or ")]
            return frozenset().union(*options) if all(options) else frozenset()
        if text.startswith("not ") and (excluded := self._one_of(text.removeprefix("not "))):
            return frozenset(self.levels) - excluded
        return frozenset()


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[-_]", " ", text.lower()).split())
