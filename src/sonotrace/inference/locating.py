"""From the locator's map to the box round one mass."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sonotrace.imaging import Box
from sonotrace.imaging.view import bounds
from sonotrace.inference.runtime import Floats

# Low, because an unanswered cancer costs more than a look at something that is no mass.
_LEAST_PEAK = 0.2


@dataclass(frozen=True)
class Mass:
    """Where a mass is, and the locator's mean confidence over it."""

    box: Box
    confidence: float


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
    return Mass(box, float(outline[mass].mean()))
