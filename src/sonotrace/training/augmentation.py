"""Variations that a probe and a scanner really produce.

Nothing is turned upside down or far from upright, because shadows fall away from the probe.
"""

import math

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor
from torch.nn import functional as F

from sonotrace.cohort.loading import Example
from sonotrace.imaging import Box, Grey
from sonotrace.imaging.view import centred, view, whole_window, zoom_window
from sonotrace.inference.card import Preprocessing

_CLOSE_SHARE = 10 / 16
_EMPTY_SHARE = 1 / 16
_MOST_DEGREES = 12


def varied_view(
    example: Example, preprocessing: Preprocessing, random: np.random.Generator
) -> tuple[Grey, Grey | None]:
    """Return a view, and the mass within it if the model locates and the place is known.

    A few views show tissue beside the mass and no mass, to teach the locator to find nothing.
    """
    layers, box, zoom = [example.pixels], example.box, preprocessing.zoom
    kind = random.random()
    if box is None or zoom is None:
        window = _jittered(whole_window(example.pixels), random, (0.95, 1.15), 1.1, 0.03)
    elif kind < _EMPTY_SHARE and (tissue := _tissue_beside(example.pixels, box)) is not None:
        layers = [tissue, np.zeros_like(tissue)]
        window = _jittered(whole_window(layers[0]), random, (0.7, 1.2), 1.3, 0.1)
    else:
        layers.append(_mass_layer(example, box))
        if kind > 1 - _CLOSE_SHARE:
            close = zoom_window(box, zoom, example.pixels)
            window = _jittered(close, random, (0.8, 1.35), 1.1, 0.1)
        else:
            window = _wide_window(example.pixels, box, random)
            if random.random() < 0.5:
                layers, window = _with_more_tissue(layers, window)
    if random.random() < 0.3:
        layers[0] = _with_marks(layers[0], window, random)
    if random.random() < 0.5:
        layers = _tilted(layers, window, random.uniform(-_MOST_DEGREES, _MOST_DEGREES))
    step = random.choice((-1, 1))
    pixels, *mass = (view(layer, window, preprocessing.side)[:, ::step] for layer in layers)
    return pixels, mass[0] if mass else None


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


def _mass_layer(example: Example, box: Box) -> Grey:
    outline = example.outline
    if outline is not None:
        return outline * np.uint8(255)
    layer = Image.new("L", example.pixels.shape[::-1])
    ImageDraw.Draw(layer).ellipse((box.x, box.y, box.x + box.width, box.y + box.height), fill=255)
    return np.asarray(layer)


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


def _with_marks(pixels: Grey, window: Box, random: np.random.Generator) -> Grey:
    """Add calipers and lettering anywhere, so that real ones say nothing about the mass."""
    image = Image.fromarray(pixels).copy()
    draw, ink, arm = ImageDraw.Draw(image), int(random.integers(180, 256)), random.uniform(3, 7)
    centre = window[:2] + random.uniform(0.15, 0.85, 2) * window[2:]
    for _ in range(random.integers(1, 3)):
        reach = random.uniform(-0.25, 0.25, 2) * window[2:]
        for x, y in (centre - reach, centre + reach):
            draw.line((x - arm, y, x + arm, y), ink, 2)
            draw.line((x, y - arm, x, y + arm), ink, 2)
        if random.random() < 0.5:
            for x, y in np.linspace(centre - reach, centre + reach, 12):
                draw.rectangle((x, y, x + 1, y + 1), ink)
    if random.random() < 0.5:
        letters = "".join(random.choice(list("ABCDEILMORT 0123456789"), random.integers(3, 14)))
        x, y = window[:2] + random.uniform(0, 0.9, 2) * window[2:]
        draw.text((x, y), letters, ink, font_size=3 * arm)
    return np.asarray(image)


def _tilted(layers: list[Grey], window: Box, degrees: float) -> list[Grey]:
    centre = window.x + window.width / 2, window.y + window.height / 2
    methods = Image.Resampling.BILINEAR, Image.Resampling.NEAREST
    return [
        np.asarray(Image.fromarray(layer).rotate(degrees, method, center=centre))
        for layer, method in zip(layers, methods, strict=False)
    ]
