"""The units that a sentence is read in: a word or phrase, and the part that it plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

REACH = 40
"""How many marks a rule may look ahead or behind. The bound keeps reading linear in time."""


class Kind(Enum):
    """The part that a phrase plays. `wording.py` lists the phrases of each."""

    TERM = auto()  # An adjective: "oval".
    SIGN = auto()  # A feature that is there or not: "shadowing".
    NAME = auto()  # A concept's own name: "margins".
    MASS = auto()
    AREA = auto()  # A mass only if it is described as one: "a hypoechoic area".
    THING = auto()  # A finding that is no mass: "lymph node".
    TISSUE = auto()
    PART = auto()  # Something in a mass, whose adjectives are its own: "echogenic foci".
    NO = auto()
    NOT = auto()
    ABSENT = auto()
    PRESENT = auto()
    MAYBE = auto()  # Hedges the next term.
    POSSIBLE = auto()  # Hedges the next noun phrase.
    UNSURE = auto()  # Hedges what came before.
    IF = auto()  # Hedges the rest of the clause.
    MODALITY = auto()  # Any but ultrasound.
    PAST = auto()
    RECALLED = auto()  # "The previously seen oval mass": the mass is current, "oval" is not.
    ASIDE = auto()  # Opens a comparison with something else.
    NOW = auto()
    AGAIN = auto()
    ADVICE = auto()
    SAME = auto()  # What follows renames what came before: "consistent with".
    VERB = auto()
    HAS = auto()
    PLACE = auto()
    A = auto()
    THE = auto()
    ALL = auto()
    ANOTHER = auto()
    LABEL = auto()  # Picks one of several masses: "second".
    COUNT = auto()
    SIDE = auto()
    CLOCK = auto()
    SIZE = auto()
    CATEGORY = auto()
    COMMA = auto()
    AND = auto()
    OR = auto()
    COLON = auto()
    BREAK = auto()
    FILLER = auto()
    WORD = auto()  # Anything unknown.


NOUNS = frozenset({Kind.MASS, Kind.AREA, Kind.THING, Kind.TISSUE, Kind.PART})
FEATURES = frozenset({Kind.TERM, Kind.SIGN})
JOINS = frozenset({Kind.COMMA, Kind.AND, Kind.OR})


class Stance(Enum):
    """Whether the writer asserts a phrase."""

    AFFIRMED = auto()
    DENIED = auto()
    HEDGED = auto()


@dataclass(eq=False)
class Mark:
    """One phrase of a sentence.

    Attributes:
        kind: Its part in the sentence.
        text: The words as written.
        value: What it means: a level, a side or a variety of its kind.
        concept: The concept that a term, sign or name belongs to.
        stance: Whether the writer asserts it.
        cue: The words that denied it.
    """

    kind: Kind
    text: str = ""
    value: str = ""
    concept: str = ""
    stance: Stance = Stance.AFFIRMED
    cue: str = ""


_EDGE = Mark(Kind.BREAK)


def at(marks: Sequence[Mark], index: int) -> Mark:
    """Return a mark, or a break beyond either end of the sentence."""
    return marks[index] if 0 <= index < len(marks) else _EDGE


def after(marks: Sequence[Mark], index: int, within: frozenset[Kind] | set[Kind]) -> list[Mark]:
    """Return the unbroken run of marks of these kinds that follows `index`."""
    return _run(marks[index + 1 : index + 1 + REACH], within)


def before(marks: Sequence[Mark], index: int, within: frozenset[Kind] | set[Kind]) -> list[Mark]:
    """Return the unbroken run of marks of these kinds that leads to `index`, nearest first."""
    return _run(marks[max(0, index - REACH) : index][::-1], within)


def _run(marks: Sequence[Mark], within: frozenset[Kind] | set[Kind]) -> list[Mark]:
    end = next((index for index, mark in enumerate(marks) if mark.kind not in within), len(marks))
    return list(marks[:end])
