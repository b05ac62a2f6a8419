"""Where the model's assessment and the reader's review meet."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, UnreadableError, UnsupportedError
from sonotrace.inference.assessment import Assessment, Status
from sonotrace.inference.predictor import Predictor
from sonotrace.inference.still import read_still
from sonotrace.service.review import Place, Pointer, Review
from sonotrace.service.store import Store
from sonotrace.service.worklist import Entry


@dataclass(frozen=True)
class Reading:
    """One image, as the model and the reader see it.

    Attributes:
        own: The model's assessment of the mass in question.
        corrected: The same, with those of the reader's descriptors that the model knows.
        review: The reader's work.
        frames: How many frames the file has, or 0 if it cannot be shown.
        undoable: Whether there is an earlier state.
        redirected: Whether the model, left alone, would not assess the mass that was described.
    """

    own: Assessment
    corrected: Assessment
    review: Review
    frames: int = 0
    undoable: bool = False
    redirected: bool = False


class Desk:
    """Reads entries and records changes. The network runs once for each place in an image."""

    def __init__(self, predictor: Predictor, store: Store) -> None:
        self.predictor, self.store = predictor, store
        self.latest: dict[Entry, Reading] = {}
        self._examined = cache(self._examine)
        self._writing = Lock()

    def read(self, entry: Entry) -> Reading:
        """Return an entry's reading. Whatever prevents one becomes its note."""
        try:
            reading = self._read(entry)
        except SonotraceError as error:
            refusal = Assessment(self.predictor.card, Status.UNREADABLE, str(error))
            earlier = self.latest.get(entry)
            reading = Reading(refusal, refusal, earlier.review if earlier else Review())
        self.latest[entry] = reading
        return reading

    def describe(self, entry: Entry, name: str, level: str | None) -> Reading:
        """Set, confirm or withdraw a descriptor."""

        def change(reading: Reading) -> Review:
            place = _place(reading.own, reading.review.pointer.box)
            if place is None:
                raise SonotraceError(f"There is no mass to describe: {reading.own.note}.")
            if place.box is None and reading.review.descriptors:
                place = reading.review.place
            return reading.review.describing(place, name, level)

        return self._record(entry, change)

    def point(self, entry: Entry, pointer: Pointer) -> Reading:
        """Choose a frame, draw a box, or leave either to the model again."""

        def change(reading: Reading) -> Review:
            found = self._examined(entry.path, entry.digest(), pointer.frame, None, pointer.box)
            if found.status in (Status.UNREADABLE, Status.UNSUPPORTED):
                raise SonotraceError(f"That frame cannot be assessed: {found.note}.")
            return reading.review.pointing(pointer, _place(found, pointer.box))

        return self._record(entry, change)

    def undo(self, entry: Entry) -> Reading:
        with self._writing:
            digest = entry.digest()
            self.store.keep(digest, self.store.history(digest)[:-1])
            return self.read(entry)

    def _record(self, entry: Entry, change: Callable[[Reading], Review]) -> Reading:
        with self._writing:
            digest, reading = entry.digest(), self._read(entry)
            if (review := change(reading)) != reading.review:
                self.store.keep(digest, (*self.store.history(digest), review))
            return self.read(entry)

    def _read(self, entry: Entry) -> Reading:
        digest = entry.digest()
        history = self.store.history(digest)
        review = history[-1] if history else Review()
        pointer, place = review.pointer, review.place
        own = self._examined(entry.path, digest, pointer.frame, None, pointer.box)
        # Another model may find another mass, to which the reader's words do not apply.
        found = _place(own, pointer.box)
        redirected = bool(review.descriptors) and not (found and found.holds_same_mass(place))
        if redirected:
            own = self._examined(entry.path, digest, place.frame, place.pane, place.box)
        frames = _count_frames(entry.path, digest)
        return Reading(own, _corrected(own, review), review, frames, bool(history), redirected)

    def _examine(
        self, path: Path, _digest: str, frame: int | None, pane: int | None, box: Box | None
    ) -> Assessment:
        return self.predictor.examine(path, frame, pane, box)


def _place(assessment: Assessment, drawn: Box | None) -> Place | None:
    if assessment.status is not Status.OK:
        return None
    return Place(frame=assessment.frame or 0, pane=assessment.pane, box=assessment.box or drawn)


def _corrected(assessment: Assessment, review: Review) -> Assessment:
    for name, level in review.descriptors.items():
        try:
            assessment = assessment.corrected(**{name: level})
        except SonotraceError:
            continue  # This model lacks the concept or the level, and the page says so.
    return assessment


@cache
def _count_frames(path: Path, _digest: str) -> int:
    try:
        return read_still(path, 0).file.count
    except UnreadableError, UnsupportedError:
        return 0
