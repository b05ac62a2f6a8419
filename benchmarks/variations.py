"""The ways in which a scanner and its operator vary a picture."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from sonotrace.imaging import Box

Variation = Callable[[Image.Image, Box], Image.Image]


def resized(scale: float) -> Variation:
    """Return a change of resolution."""
    return lambda image, _: ImageOps.scale(image, scale)


def gained(gain: float) -> Variation:
    """Return a change of gain."""
    return lambda image, _: image.point(lambda level: min(round(gain * level), 255))


def compressed(image: Image.Image, _: Box) -> Image.Image:
    """Pass a picture through JPEG."""
    image.save(file := io.BytesIO(), "JPEG", quality=75)
    return Image.open(file)


def measured(image: Image.Image, mass: Box) -> Image.Image:
    """Measure the mass across and down, and label the picture. Training draws other marks."""
    marked = image.copy()
    draw, size = ImageDraw.Draw(marked), max(image.size) / 30
    x, y = mass.x + mass.width / 2, mass.y + mass.height / 2
    across, down = ((mass.x, y), (mass.x + mass.width, y)), ((x, mass.y), (x, mass.y + mass.height))
    for sign, ends in (("+", across), ("x", down)):
        for end in ends:
            draw.text(end, sign, 255, font_size=1.3 * size, anchor="mm")
        draw.point(np.linspace(*ends, 25).ravel().tolist(), 255)
    draw.text(
        (size, image.height - 3 * size), "LT BREAST 2:00\n1.24 x 0.81 cm", 255, font_size=size
    )
    return marked


VARIATIONS: dict[str, Variation] = {
    "Mirrored": lambda image, _: ImageOps.mirror(image),
    "Half the resolution": resized(0.5),
    "Twice the resolution": resized(2),
    "Gain of 0.7": gained(0.7),
    "Gain of 1.3": gained(1.3),
    "JPEG at quality 75": compressed,
    "Black surround": lambda image, _: ImageOps.expand(image, (170, 90, 130, 60)),
    "Calipers and text": measured,
}
