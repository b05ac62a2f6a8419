"""What a reader has said about one image. It names no model, so it outlasts one."""

from typing import Self

from pydantic import Field

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box
from sonotrace.inference.still import shared_area
from sonotrace.lexicon import CONCEPTS
from sonotrace.records import Frozen

_LEAST_OVERLAP = 0.25


class Place(Frozen):
    """Where an assessed mass is. A model that reads the whole image gives no box."""

    frame: int = 0
    pane: int = 0
    box: Box | None = None

    def holds_same_mass(self, other: Place) -> bool:
        """Compare panes and boxes. The frames of a loop show one mass many times."""
        if self.pane != other.pane or self.box is None or other.box is None:
            return self.pane == other.pane
        shared = shared_area(self.box, other.box)
        both = self.box.width * self.box.height + other.box.width * other.box.height
        return shared >= _LEAST_OVERLAP * (both - shared)


class Pointer(Frozen):
    """Where the reader points. What is None is left to the model."""

    frame: int | None = Field(default=None, ge=0)
    box: Box | None = None


class Review(Frozen):
    """One state of the reader's work.

    Attributes:
        pointer: The frame that they chose and the box that they drew.
        descriptors: The levels that they set or confirmed, in the lexicon's spellings.
        place: The mass that they were looking at.
    """

    pointer: Pointer = Pointer()
    descriptors: dict[str, str] = Field(default_factory=dict)
    place: Place = Place()

    @property
    def teaches(self) -> bool:
        """Whether it holds anything that a cohort table can."""
        return bool(self.descriptors or self.pointer.box)

    def describing(self, place: Place, name: str, level: str | None) -> Self:
        """Set a descriptor of the mass at `place`. None withdraws it."""
        if name not in CONCEPTS:
            raise SonotraceError(f'"{name}" is not a concept. Use one of {", ".join(CONCEPTS)}.')
        said = CONCEPTS[name].read(level or "")
        levels = self.descriptors | {name: CONCEPTS[name].write(said) if said else ""}
        descriptors = {name: levels[name] for name in CONCEPTS if levels.get(name)}
        return self.model_copy(update={"descriptors": descriptors, "place": place})

    def pointing(self, pointer: Pointer, place: Place | None) -> Review:
        """Point elsewhere. Descriptors stay only if the mass found there is the same."""
        if place is None or not place.holds_same_mass(self.place):
            return Review(pointer=pointer, place=place or Place())
        return Review(pointer=pointer, descriptors=self.descriptors, place=place)
