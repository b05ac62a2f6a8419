"""One chosen frame of a file: as it is shown, and as it is assessed."""

from dataclasses import dataclass, replace
from pathlib import Path

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, Scan, UnsupportedError
from sonotrace.imaging.files import opened
from sonotrace.imaging.frames import Frames, Pixels
from sonotrace.imaging.reader import frames_of, panes_of
from sonotrace.imaging.view import WORKING_SIDE

_LEAST_WORKING_PIXELS = 6
_LEAST_SHARE_ON_TISSUE = 0.6


@dataclass(frozen=True, eq=False)
class Still:
    """A decoded frame.

    Attributes:
        pixels: The whole upright frame, with its surround and its colour.
        frame: Which frame it is, from 0.
        file: The file's count of frames and its regions. It decodes nothing more.
    """

    pixels: Pixels
    frame: int
    file: Frames

    def panes(self, pane: int | None = None, box: Box | None = None) -> list[Scan]:
        """Return every B-mode pane, or the one that holds `box`, or the one numbered `pane`."""
        found = list(panes_of(self.file, self.frame))
        scans = [scan for scan in found if isinstance(scan, Scan)]
        if not scans:
            raise next(refusal for refusal in found if isinstance(refusal, UnsupportedError))
        if box is not None:
            return [_holding(box, scans)]
        if chosen := [scan for scan in scans if pane in (None, scan.pane)]:
            return chosen
        raise SonotraceError("That pane is not a B-mode image. Choose another.")


def read_still(path: Path, frame: int) -> Still:
    """Decode one frame, counted from 0."""
    with opened(path) as file:
        frames = frames_of(file)
        if not 0 <= frame < frames.count:
            raise SonotraceError(f"There is no frame {frame + 1}. Choose 1 to {frames.count}.")
        pixels = frames.decode(frame)
    return Still(pixels, frame, replace(frames, decode=lambda _: pixels))


def shared_area(first: Box, second: Box) -> float:
    """Return the area that lies in both boxes."""
    width = min(first.x + first.width, second.x + second.width) - max(first.x, second.x)
    height = min(first.y + first.height, second.y + second.height) - max(first.y, second.y)
    return max(width, 0) * max(height, 0)


def _holding(box: Box, scans: list[Scan]) -> Scan:
    for scan in scans:
        height, width = scan.pixels.shape
        least = _LEAST_WORKING_PIXELS * max(max(height, width) / WORKING_SIDE, 1)
        if min(box.width, box.height) < least:
            raise SonotraceError("That box is too small. Draw it round the whole mass.")
        on_tissue = shared_area(box, Box(*scan.origin, width, height))
        if on_tissue >= _LEAST_SHARE_ON_TISSUE * box.width * box.height:
            return scan
    raise SonotraceError("That box is not on B-mode tissue. Draw it round the mass, in one pane.")
