"""Calipers and lettering, added and erased, so that real ones say nothing about the mass."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from sonotrace.imaging import Box, Grey

_REACH = 20
_STROKE = 5


def with_marks(pixels: Grey, window: Box, random: np.random.Generator) -> Grey:
    """Add calipers and lettering anywhere in the window."""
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


def without_marks(pixels: Grey, mass: Box) -> Grey:
    """Paint over thin bright strokes round a mass. A locator would otherwise learn to seek them."""
    left, top = max(int(mass.x) - _REACH, 0), max(int(mass.y) - _REACH, 0)
    right, bottom = int(mass.x + mass.width) + _REACH, int(mass.y + mass.height) + _REACH
    near = pixels[top:bottom, left:right]
    floor = ndimage.grey_opening(near, _STROKE)
    strokes = (near - floor > 50) & (near > 0.72 * pixels.max())
    kept = (~ndimage.maximum_filter(strokes, _STROKE)).astype(np.float32)
    fill = ndimage.gaussian_filter(near * kept, 3) + 1e-3 * floor
    fill /= ndimage.gaussian_filter(kept, 3) + 1e-3
    clean = pixels.copy()
    clean[top:bottom, left:right] = np.where(kept > 0, near, fill)
    return clean
