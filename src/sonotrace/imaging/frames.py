"""What every file format is reduced to: frames of 8-bit pixels, decoded on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Grey with shape (height, width), or RGB with shape (height, width, 3)."""

_DEPTHS = (8, 10, 12, 14, 16, 32, 64)


class Area(NamedTuple):
    """Whole pixels of a frame. The right and bottom are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def size(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def within(self, outer: Area) -> Area:
        """Turn an area measured from `outer`'s corner into one in `outer`'s own coordinates."""
        x, y = outer.left, outer.top
        return Area(self.left + x, self.top + y, self.right + x, self.bottom + y)


class Region(NamedTuple):
    """An area that the file declares to be tissue, with millimetres per pixel along x and y."""

    area: Area
    spacing: tuple[float, float] | None = None


@dataclass(frozen=True)
class Frames:
    """An open file's frames.

    Attributes:
        count: How many there are.
        decode: Returns the upright frame with a given index.
        regions: Where the file says that the tissue is. Empty if it does not say.
    """

    count: int
    decode: Callable[[int], Pixels]
    regions: tuple[Region, ...] = ()


def whole(pixels: NDArray[Any]) -> Area:
    """Return the area that covers all of a frame."""
    return Area(0, 0, pixels.shape[1], pixels.shape[0])


def eight_bit(samples: NDArray[Any]) -> Pixels:
    """Keep the top 8 of the bits in use, so that 12-bit data in 16-bit words is not left dark.

    A shift undoes both usual ways of widening 8 bits: padding with zeros and scaling to full range.
    """
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind == "f":
        if not np.isfinite(samples).all():
            raise ValueError("samples are not finite")
        samples = np.rint(samples * 255 if samples.max() <= 1 else samples).astype(np.int64)
    if (lowest := int(samples.min())) < 0:
        samples = samples.astype(np.int64) + 2 ** (_depth(-2 * lowest - 1) - 1)
    return np.asarray(samples >> (_depth(int(samples.max())) - 8), dtype=np.uint8)


def _depth(highest: int) -> int:
    return next(depth for depth in _DEPTHS if highest < 2**depth)
