"""Resampling: the one path from a scan to what a network looks at."""

import math

import numpy as np
from PIL import Image

from sonotrace.imaging.scan import Box, Grey, Outline

WORKING_SIDE = 512
MOST_STRETCH = 1.4
# A tiny mass is not enlarged until only speckle is left.
LEAST_CLOSE_SHARE = 1 / 8


def working_copy(pixels: Grey) -> Grey:
    """Shrink a scan so that its longer side is at most `WORKING_SIDE`."""
    height, width = pixels.shape
    scale = WORKING_SIDE / max(height, width)
    if scale >= 1:
        return pixels
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))


def view(pixels: Grey, window: Box, side: int) -> Grey:
    """Resample `window` to shape (side, side). What lies outside the scan is black."""
    left, top = math.floor(window.x), math.floor(window.y)
    right, bottom = math.ceil(window.x + window.width), math.ceil(window.y + window.height)
    part = Image.fromarray(pixels).crop((left, top, right, bottom))
    x, y = window.x - left, window.y - top
    exact = x, y, min(x + window.width, part.width), min(y + window.height, part.height)
    return np.asarray(part.resize((side, side), Image.Resampling.BILINEAR, box=exact))


def whole_window(pixels: Grey) -> Box:
    """Return the window for a look at everything: nothing cut off, and little stretched."""
    height, width = pixels.shape
    least = max(height, width) / MOST_STRETCH
    return centred(Box(0, 0, width, height), max(width, least), max(height, least))


def zoom_window(mass: Box, zoom: float, pixels: Grey) -> Box:
    """Return the square, `zoom` times the mass's size, for a close look."""
    side = max(zoom * max(mass.width, mass.height), LEAST_CLOSE_SHARE * max(pixels.shape))
    return centred(mass, side, side)


def centred(box: Box, width: float, height: float) -> Box:
    """Return a box of the given size with the same centre."""
    return Box(box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height)


def bounds(outline: Outline) -> Box:
    """Return the smallest box round an outline, which must not be empty."""
    rows, columns = np.flatnonzero(outline.any(axis=1)), np.flatnonzero(outline.any(axis=0))
    left, top = int(columns[0]), int(rows[0])
    return Box(left, top, int(columns[-1]) + 1 - left, int(rows[-1]) + 1 - top)
