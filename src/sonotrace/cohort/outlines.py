"""The second teacher: descriptors measured from an outline and the pixels round it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.special import expit
from skimage.measure import find_contours

from sonotrace.imaging import Grey, Outline
from sonotrace.imaging.view import bounds, centred, view
from sonotrace.lexicon import CONCEPTS, Descriptor

# Every mass is measured at one size and smoothed alike, so that neither the resolution nor the
# steadiness of the hand that drew it passes for roughness.
_MASS_SIDE = 96
_CANVAS_SIDE = 144
_SMOOTHING = 1.2
_RING = 12
_LEAST_PIXELS = 25


@dataclass(frozen=True)
class Measurements:
    """Numbers that describe a mass. Brightness runs from 0 to 1.

    Attributes:
        concavity: 1 - area / convex area.
        roughness: Perimeter / convex perimeter - 1.
        tallness: Height / width.
        echo: Brightness inside / brightness in a ring outside.
        shadow: Brightness of the flanks - brightness below the mass.
    """

    concavity: float
    roughness: float
    tallness: float
    echo: float | None
    shadow: float | None


def largest_part(outline: Outline) -> Outline:
    """Drop stray specks and lesser masses."""
    parts, number = ndimage.label(outline)
    return outline if number == 1 else parts == 1 + np.bincount(parts.ravel())[1:].argmax()


def measure(pixels: Grey, outline: Outline) -> Measurements | None:
    """Measure the largest mass in an outline. A stroke with no inside cannot be measured."""
    mass = largest_part(outline)
    box = bounds(mass)
    side = max(box.width, box.height) * _CANVAS_SIDE / _MASS_SIDE
    window = centred(box, side, side)
    height = ndimage.gaussian_filter(
        view(mass * np.uint8(255), window, _CANVAS_SIDE) / 255, _SMOOTHING
    )
    inside = ndimage.binary_fill_holes(height > 0.5)
    if np.count_nonzero(inside) < _LEAST_PIXELS:
        return None
    contour = max(find_contours(height, 0.5), key=_area)
    hull = ConvexHull(contour)
    in_scan = view(np.full_like(pixels, 255), window, _CANVAS_SIDE) == 255
    return Measurements(
        # In the plane, a hull's `volume` is its area and its `area` is its perimeter.
        concavity=1 - _area(contour) / hull.volume,
        roughness=np.linalg.norm(np.diff(contour, axis=0), axis=1).sum() / hull.area - 1,
        tallness=box.height / box.width,
        echo=_echo(view(pixels, window, _CANVAS_SIDE), inside, in_scan),
        shadow=_shadow(pixels, mass),
    )


def measured_descriptors(pixels: Grey, outline: Outline) -> dict[str, Descriptor]:
    """Turn measurements into soft levels, by cut points that were not fitted to any diagnosis."""
    found = measure(pixels, outline)
    if found is None:
        return {}
    evidence = {
        "shape": math.log(max(found.concavity, 1e-4) / 0.05) / 0.35,
        "orientation": (found.tallness - 0.9) / 0.12,
        "margin": math.log(max(found.roughness, 1e-4) / 0.025) / 0.5,
        "echo_pattern": None if found.echo is None else (found.echo - 0.38) / 0.05,
        "posterior_features": None if found.shadow is None else (found.shadow - 0.05) / 0.05,
    }
    return {name: _soft(name, float(expit(u))) for name, u in evidence.items() if u is not None}


def _soft(name: str, raised: float) -> Descriptor:
    concept = CONCEPTS[name]
    lowest = frozenset(concept.tiers[0])
    return Descriptor(((lowest, 1 - raised), (frozenset(concept.levels) - lowest, raised)))


def _area(contour: NDArray[np.float64]) -> float:
    y, x = contour.T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)


def _echo(pixels: Grey, inside: Outline, in_scan: Outline) -> float | None:
    core = ndimage.minimum_filter(inside, size=7)
    ring = ndimage.maximum_filter(inside, size=2 * _RING + 1) & ~inside & in_scan
    if min(np.count_nonzero(core), np.count_nonzero(ring)) < _LEAST_PIXELS:
        return None
    return float(pixels[core].mean() / max(pixels[ring].mean(), 1))


def _shadow(pixels: Grey, mass: Outline) -> float | None:
    x, y, width, height = map(int, bounds(mass))
    deep = pixels[y + height : y + height + max(height, width // 2)]
    below = deep[:, x + width // 6 : x + width - width // 6]
    flank = max(width // 2, 8)
    flanks = np.hstack([deep[:, max(x - flank, 0) : x], deep[:, x + width : x + width + flank]])
    if min(below.size, flanks.size) < _LEAST_PIXELS:
        return None
    return float(flanks.mean() - below.mean()) / 255
