"""A picture of tissue, as everything above this package sees it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonotrace.errors import SonotraceError

Grey = NDArray[np.uint8]
"""Brightness, shape (height, width)."""

Outline = NDArray[np.bool_]
"""True inside a mass, shape (height, width)."""


class UnreadableError(SonotraceError):
    """The file cannot be decoded. The message gives the reason, without the file's name."""


class UnsupportedError(SonotraceError):
    """The file is not a B-mode breast ultrasound image. The message gives the reason."""


class Box(NamedTuple):
    """A rectangle in pixels, from the top left."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Scan:
    """The tissue in one pane of one frame.

    Attributes:
        pixels: The tissue, without the scanner's surround.
        file_size: Width and height of the whole upright frame, which masks and boxes refer to.
        origin: Where `pixels` begins in that frame, as x and y.
        spacing: Millimetres per pixel along x and y, if the file says.
        frame: Which frame of the file this is, from 0.
        frames: How many frames the file has.
        pane: Which of the frame's side-by-side panes this is, from 0.
    """

    pixels: Grey
    file_size: tuple[int, int]
    origin: tuple[int, int] = (0, 0)
    spacing: tuple[float, float] | None = None
    frame: int = 0
    frames: int = 1
    pane: int = 0
