"""From the network's map of a mass to its outline and size."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonotrace.imaging import Scan
from sonotrace.inference.runtime import Look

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


def traced(look: Look, scan: Scan) -> Contour | None:
    """Follow the map at half its height, if the look has one and that encloses any tissue."""
    from scipy import ndimage
    from skimage.measure import find_contours

    if look.outline is None or look.window is None:
        return None
    fine = ndimage.zoom(look.outline, _POINTS_PER_CELL, order=2, mode="nearest", grid_mode=True)
    # The border closes the outline of a mass that touches the window's edge.
    lines = find_contours(np.pad(fine, 1), look.outline.max() / 2)
    shares = (max(lines, key=len, default=np.empty((0, 2)))[:, ::-1] - 0.5) / fine.shape[::-1]
    edge = np.clip(look.window[:2] + shares * look.window[2:], 0, scan.pixels.shape[::-1])
    if not len(edge) or not np.ptp(edge, axis=0).all():
        return None
    return measured(np.add(edge, scan.origin), scan.spacing)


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
