"""From the locator's map to the box and the outline of one mass."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sonotrace.imaging import Box, Outline
from sonotrace.imaging.view import bounds
from sonotrace.inference.runtime import Floats

# Low, because an unanswered cancer costs more than a look at something that is no mass.
_LEAST_PEAK = 0.2
_POINTS_PER_CELL = 4

Points = NDArray[np.float64]
"""Places as x and y, shape (points, 2)."""


@dataclass(frozen=True)
class Contour:
    """The outline of a mass.

    Attributes:
        points: A closed polygon, as x and y in the pixels of the upright file.
        millimetres: The longest diameter and the breadth across it, if the file gives a scale.
    """

    points: tuple[tuple[float, float], ...]
    millimetres: tuple[float, float] | None


@dataclass(frozen=True)
class Mass:
    """Where a mass is, and the locator's mean confidence over it.

    Attributes:
        box: The box round it.
        confidence: From 0 to 1.
        window: What the locator looked at.
        chances: The locator's map of the window, shape (cells, cells).
        cells: Which of those cells are this mass.
    """

    box: Box
    confidence: float
    window: Box
    chances: Floats = field(repr=False, compare=False)
    cells: Outline = field(repr=False, compare=False)

    def edge(self) -> Points:
        """Trace the edge between the cells, at the level that chose them."""
        from skimage.measure import find_contours

        level = self.chances.max() / 2
        alone = np.where(self.cells | (self.chances <= level), self.chances, 0)
        fine = ndimage.zoom(alone, _POINTS_PER_CELL, order=2, mode="nearest", grid_mode=True)
        # The border closes the outline of a mass that touches the window's edge.
        traced = max(find_contours(np.pad(fine, 1), level), key=len, default=np.empty((0, 2)))
        shares = (traced[:, ::-1] - 0.5) / fine.shape[::-1]
        return np.asarray(self.window[:2] + shares * self.window[2:])


def find_mass(outline: Floats, window: Box) -> Mass | None:
    """Return the most evident mass in a map, shape (cells, cells), that covers `window`."""
    peak = float(outline.max())
    if peak < _LEAST_PEAK:
        return None
    parts, _ = ndimage.label(outline > peak / 2)
    # The power favours a small, sure mass over a wide, doubtful shadow.
    evidence = np.bincount(parts.ravel(), weights=outline.ravel() ** 4)
    mass = parts == 1 + evidence[1:].argmax()
    cells = bounds(mass)
    across, down = window.width / outline.shape[1], window.height / outline.shape[0]
    box = Box(
        window.x + cells.x * across,
        window.y + cells.y * down,
        cells.width * across,
        cells.height * down,
    )
    return Mass(box, float(outline[mass].mean()), window, outline, mass)


def measured(points: Points, spacing: tuple[float, float] | None) -> Contour:
    """Return the contour through `points`, given the millimetres per pixel along x and y."""
    polygon = tuple((x, y) for x, y in points.round(1).tolist())
    if spacing is None:
        return Contour(polygon, None)
    places = points * spacing
    chords = (places[:, None] - places).reshape(-1, 2)
    along, down = chords[np.hypot(*chords.T).argmax()]
    length = float(np.hypot(along, down))
    return Contour(polygon, (length, float(np.ptp(places @ (-down, along))) / length))
