"""One mass of a report, and what the statements about it add up to."""

from dataclasses import dataclass, field

from sonotrace.cohort.reports.marks import Mark, Stance
from sonotrace.cohort.reports.terms import ANY_POSTERIOR
from sonotrace.lexicon import CONCEPTS, Concept, Descriptor, Levels

_OPPOSITES = {
    "present": "absent",
    "parallel": "not parallel",
    "not parallel": "parallel",
    "circumscribed": "not circumscribed",
    "shadowing": "enhancement or none",
    ANY_POSTERIOR: "none",
}
"""What denying a level asserts. Denying any other ("not spiculated") says too little to teach."""


@dataclass(frozen=True)
class Place:
    """What tells one mass from another. None is unknown."""

    side: str | None = None
    clock: int | None = None
    millimetres: float | None = None

    def allows(self, other: Place) -> bool:
        """Say whether the two could be one mass. Sizes are left out: they change and round."""
        pairs = (self.side, other.side), (self.clock, other.clock)
        return all(None in pair or pair[0] == pair[1] for pair in pairs)

    def filled(self, other: Place) -> Place:
        """Take what is unknown from `other`."""
        return Place(
            self.side or other.side,
            self.clock or other.clock,
            self.millimetres or other.millimetres,
        )


@dataclass(eq=False)
class Mass:
    """A mass, or several that are described as one ("two oval masses").

    Attributes:
        place: Where it is and how large.
        count: How many it stands for. None is "several".
        label: The writer's name for it, such as "2" or "large".
        named: Whether a noun introduced it, and not only its descriptors.
        side_stated: Whether its side was given with it, and not taken from earlier text.
        members: Those of several that are then described one by one.
        statements: The features said of it, each with the number of its sentence.
    """

    place: Place
    count: int | None = 1
    label: str | None = None
    named: bool = True
    side_stated: bool = False
    members: list[Mass] = field(default_factory=list)
    statements: list[tuple[Mark, int]] = field(default_factory=list)
    concepts: set[str] = field(default_factory=set)

    def hear(self, features: list[Mark], sentence: int) -> None:
        """Record what a sentence says of this mass, and so of its members."""
        for mass in (self, *self.members):
            mass.statements += [(mark, sentence) for mark in features]
            mass.concepts.update(mark.concept for mark in features)

    @property
    def itemised(self) -> bool:
        """Whether each of the masses that it stands for is described on its own."""
        return self.count is not None and len(self.members) >= self.count

    def describe(self, name: str) -> tuple[Descriptor, str] | None:
        """Return a concept's value and the words for it, unless it is unsaid, hedged or at odds."""
        concept = CONCEPTS[name]
        said = [(mark, sentence) for mark, sentence in self.statements if mark.concept == name]
        affirmed, denied, hedged = (
            {mark.value: mark for mark, _ in reversed(said) if mark.stance is stance}
            for stance in Stance
        )
        affirmed.pop(ANY_POSTERIOR, None)
        hedged.pop(ANY_POSTERIOR, None)
        if affirmed.keys() & denied.keys() or (affirmed and ANY_POSTERIOR in denied):
            return None
        if affirmed:
            used, levels = affirmed, set(affirmed)
            if {"shadowing", "enhancement"} <= levels:
                levels = {"combined"}
            if _contradictory(concept, said):
                return None
            levels = {"combined"} if "combined" in levels else levels
        elif {"shadowing", "enhancement"} <= denied.keys():
            used, levels = denied, {"none"}
        else:
            used = {level: mark for level, mark in denied.items() if level in _OPPOSITES}
            levels = {_OPPOSITES[level] for level in used}
        if not levels or (name == "orientation" and len(levels) > 1):
            return None
        named = [_levels(concept, level) for level in levels]
        descriptor = concept.together(named)
        doubts = [_levels(concept, level) for level in hedged.keys() - used.keys()]
        if concept.together(named + doubts) != descriptor or (doubts and not affirmed):
            return None
        words = (f"{mark.cue} {mark.text}".strip() for mark in reversed(used.values()))
        return descriptor, ", ".join(words)


def _levels(concept: Concept, level: str) -> Levels:
    descriptor = concept.read(level)
    assert descriptor is not None
    return descriptor.levels


def _contradictory(concept: Concept, said: list[tuple[Mark, int]]) -> bool:
    """Say whether one sentence gives only a low risk, and another only a raised one."""
    raised: dict[int, bool] = {}
    for mark, sentence in said:
        if mark.stance is Stance.AFFIRMED and mark.value != ANY_POSTERIOR:
            risky = bool(concept.is_raised(_levels(concept, mark.value)))
            raised[sentence] = raised.get(sentence, False) or risky
    return len(set(raised.values())) > 1
