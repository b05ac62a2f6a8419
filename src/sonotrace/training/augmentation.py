"""Variations that a probe and a scanner really produce.

Nothing is turned upside down or far from upright, because shadows fall away from the probe.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor
from torch.nn import functional as F

from sonotrace.cohort.loading import Example
from sonotrace.imaging import Box, Grey
from sonotrace.imaging.view import centred, view, whole_window, zoom_window
from sonotrace.inference.card import Preprocessing
from sonotrace.training.impostors import impostor
from sonotrace.training.marks import with_marks, without_marks

_DECOY_SHARE = 0.07
_EMPTY_SHARE = 1 / 6
_IMPOSTOR_SHARE = 0.04
_UNMARKED_SHARE = 0.6
_MOST_DEGREES = 12


def close_view(
    example: Example, preprocessing: Preprocessing, random: np.random.Generator
) -> tuple[Grey, Grey | None]:
    """Return a view to describe, and the mass within it if the model zooms and its place is known.

    A few views show a dark patch and no mass, such as a wide look mistakes for one.
    """
    pixels, box, zoom = example.pixels, example.box, preprocessing.zoom
    if box is None or zoom is None:
        window = _jittered(whole_window(pixels), random, (0.95, 1.15), 1.1, 0.03)
        return _finished([pixels], window, preprocessing.side, random)[0], None
    layers = _layers(example, box, random)
    decoy = _decoy(layers[0], layers[1], zoom, random) if random.random() < _DECOY_SHARE else None
    window = decoy or _jittered(zoom_window(box, zoom, pixels), random, (0.8, 1.35), 1.1, 0.1)
    close, mass = _finished(layers, window, preprocessing.side, random)
    return close, np.zeros_like(mass) if decoy else mass


def wide_view(example: Example, side: int, random: np.random.Generator) -> Sequence[Grey | None]:
    """Return a wide view and the masses within it, from an example that has a box.

    A few views show only the tissue beside the mass, to teach the locator to find nothing, and a
    few are not ultrasound at all: their masses are marked as unknown.
    """
    if random.random() < _IMPOSTOR_SHARE:
        return [impostor(side, random), None]
    box = example.box
    assert box is not None
    tissue = _tissue_beside(example.pixels, box) if random.random() < _EMPTY_SHARE else None
    if tissue is not None:
        window = _jittered(whole_window(tissue), random, (0.7, 1.2), 1.3, 0.1)
        return _finished([tissue, np.zeros_like(tissue)], window, side, random)
    layers, window = _layers(example, box, random), _wide_window(example.pixels, box, random)
    if random.random() < 0.5:
        layers, window = _with_more_tissue(layers, window)
    return _finished(layers, window, side, random)


def varied_brightness(views: Tensor) -> Tensor:
    """Vary gamma, gain, depth gain, blur and speckle. Shape (batch, 1, side, side), 0 to 255."""

    def uniform(low: float, high: float, chance: float = 1) -> Tensor:
        values = torch.empty(len(views), 1, 1, 1).uniform_(low, high)
        return (values * (torch.rand_like(values) < chance)).to(views.device)

    depth = torch.linspace(-1, 1, views.shape[2], device=views.device)[:, None]
    views = (views / 255) ** uniform(-0.45, 0.45).exp()
    views = views * (uniform(-0.3, 0.25) + uniform(-0.3, 0.3, chance=0.5) * depth).exp()
    blurred = F.avg_pool2d(views, 3, stride=1, padding=1, count_include_pad=False)
    views = views.lerp(blurred, uniform(-0.6, 1, chance=0.5))
    views = views * (1 + uniform(0, 0.12, chance=0.4) * torch.randn(views.shape).to(views.device))
    return 255 * views.clamp(0, 1)


def _layers(example: Example, box: Box, random: np.random.Generator) -> list[Grey]:
    """Return the scan, perhaps with its calipers erased, and the mass."""
    pixels, outline = example.pixels, example.outline
    if random.random() < _UNMARKED_SHARE:
        pixels = without_marks(pixels, box)
    if outline is not None:
        return [pixels, outline * np.uint8(255)]
    mass = Image.new("L", pixels.shape[::-1])
    ImageDraw.Draw(mass).ellipse((box.x, box.y, box.x + box.width, box.y + box.height), fill=255)
    return [pixels, np.asarray(mass)]


def _finished(
    layers: list[Grey], window: Box, side: int, random: np.random.Generator
) -> list[Grey]:
    if random.random() < 0.3:
        layers = [with_marks(layers[0], window, random), *layers[1:]]
    if random.random() < 0.5:
        layers = _tilted(layers, window, random.uniform(-_MOST_DEGREES, _MOST_DEGREES))
    step = random.choice((-1, 1))
    return [view(layer, window, side)[:, ::step] for layer in layers]


def _decoy(pixels: Grey, mass: Grey, zoom: float, random: np.random.Generator) -> Box | None:
    """Return, of a few windows clear of the mass, the one whose middle is darkest."""
    height, width = pixels.shape
    sizes = random.uniform(0.1, 0.3, 12) * width
    patches = (
        Box(random.uniform(0, width - size), random.uniform(0.05, 0.7) * height, size, 0.6 * size)
        for size in sizes
    )
    windows = (zoom_window(patch, zoom, pixels) for patch in patches)

    def darkness(window: Box) -> float:
        coarse = view(pixels, window, 6)
        return float(coarse[[1, 4]].mean() - coarse[2:4, 1:5].mean())

    return max((w for w in windows if not view(mass, w, 16).any()), key=darkness, default=None)


def _log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def _jittered(
    window: Box,
    random: np.random.Generator,
    scales: tuple[float, float],
    stretch: float,
    shift: float,
) -> Box:
    scale, aspect = _log_uniform(random, *scales), _log_uniform(random, 1 / stretch, stretch) ** 0.5
    x, y, width, height = centred(
        window, window.width * scale * aspect, window.height * scale / aspect
    )
    across, down = random.uniform(-shift, shift, 2)
    return Box(x + across * width, y + down * height, width, height)


def _wide_window(pixels: Grey, mass: Box, random: np.random.Generator) -> Box:
    """Return a field of view that another scanner might have had, with the whole mass in it."""
    size = math.sqrt(pixels.size) * _log_uniform(random, 0.75, 1.45)
    aspect = _log_uniform(random, 1 / 1.4, 1.4) ** 0.5

    def span(length: float, extent: int, start: float, needed: float) -> tuple[float, float]:
        length = max(length, needed)
        offset = random.random() * (extent - length)
        return min(max(offset, start + needed - length), start), length

    x, width = span(size * aspect, pixels.shape[1], mass.x, mass.width)
    y, height = span(size / aspect, pixels.shape[0], mass.y, mass.height)
    return Box(x, y, width, height)


def _with_more_tissue(layers: list[Grey], window: Box) -> tuple[list[Grey], Box]:
    """Mirror the scan at its sides, where the window would otherwise show black."""
    left = max(math.ceil(-window.x), 0)
    right = max(math.ceil(window.x + window.width) - layers[0].shape[1], 0)
    wider = [np.pad(layer, ((0, 0), (left, right)), mode="symmetric") for layer in layers]
    return wider, window._replace(x=window.x + left)


def _tissue_beside(pixels: Grey, mass: Box) -> Grey | None:
    """Return a scan with no mass: the wider side of this one, mirrored out to the full width."""
    margin = 0.15 * mass.width
    left = pixels[:, : max(int(mass.x - margin), 0)]
    right = pixels[:, int(mass.x + mass.width + margin) :]
    side = max(left, right, key=np.size)
    if side.size < pixels.size / 4:
        return None
    return np.pad(side, ((0, 0), (0, pixels.shape[1] - side.shape[1])), mode="symmetric")


def _tilted(layers: list[Grey], window: Box, degrees: float) -> list[Grey]:
    centre = window.x + window.width / 2, window.y + window.height / 2
    methods = Image.Resampling.BILINEAR, Image.Resampling.NEAREST
    return [
        np.asarray(Image.fromarray(layer).rotate(degrees, method, center=centre))
        for layer, method in zip(layers, methods, strict=False)
    ]
