"""The second teacher: descriptors measured from an outline and the pixels round it."""

import math
from collections.abc import Sequence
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
# Added to brightnesses, so that the ratio of two blacks is not noise.
_DARKEST = 8


@dataclass(frozen=True)
class Measurements:
    """Numbers that describe a mass.

    Attributes:
        concavity: 1 - area / convex area.
        roughness: Perimeter / convex perimeter - 1.
        tallness: Height / width.
        echo: Brightness inside / brightness in a ring outside.
        shadow: The log of brightness of the flanks / brightness of the darkest third beneath.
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
    concavity, roughness = max(found.concavity, 1e-4), max(found.roughness, 1e-4)
    evidence = {
        "shape": [math.log(concavity / 0.05) / 0.35],
        "orientation": [(found.tallness - 0.9) / 0.12],
        "margin": [math.log(roughness / 0.025) / 0.5, math.log(roughness / 0.09) / 0.35],
        "echo_pattern": [] if found.echo is None else [(found.echo - 0.38) / 0.05],
        "posterior_features": [] if found.shadow is None else [(found.shadow - 0.35) / 0.13],
    }
    return {name: _soft(name, logits) for name, logits in evidence.items() if logits}


def _soft(name: str, logits: Sequence[float]) -> Descriptor:
    """Take the logit of lying above each of the lowest tiers. The rest are not told apart."""
    tiers, cuts = CONCEPTS[name].tiers, len(logits)
    groups = [*map(frozenset, tiers[:cuts]), frozenset[str]().union(*tiers[cuts:])]
    shares = -np.diff(np.minimum.accumulate([1, *expit(logits), 0]))
    return Descriptor(tuple(zip(groups, shares.tolist(), strict=True)))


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
    deep = pixels[y + height : y + height + max(height // 2, width // 4, 6)]
    below = deep[:, x : x + width]
    flank = max(width // 2, 8)
    flanks = np.hstack([deep[:, max(x - flank, 0) : x], deep[:, x + width : x + width + flank]])
    if min(below.size, flanks.size) < _LEAST_PIXELS:
        return None
    darkest = ndimage.uniform_filter1d(below.mean(0), max(width // 3, 1)).min()
    return math.log((flanks.mean() + _DARKEST) / (darkest + _DARKEST))
