"""Pictures that are not ultrasound, drawn at random, to teach the model to refuse them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from sonotrace.imaging import Grey


def impostor(side: int, random: np.random.Generator) -> Grey:
    """Return shapes of all sizes that hide one another, shape (side, side).

    Such "dead leaves" have the edges and the statistics of photographs (Lee et al. 2001).
    """
    size = 2 * side
    image = Image.new("L", (size, size), int(random.integers(256)))
    draw = ImageDraw.Draw(image)
    shapes = int(np.exp(random.uniform(np.log(4), np.log(600))))
    radii = size / 2 / random.uniform(1, shapes, shapes) ** random.uniform(0.4, 0.8)
    for radius in np.sort(radii)[::-1]:
        corners = random.uniform(0, size, 2) + radius * random.normal(size=(4, 2))
        shade, kind = int(random.integers(256)), random.random()
        bounds = [*corners.min(axis=0), *corners.max(axis=0)]
        if kind < 0.35:
            draw.ellipse(bounds, shade)
        elif kind < 0.7:
            draw.polygon(corners.ravel().tolist(), shade)
        elif kind < 0.85:
            draw.rectangle(bounds, shade)
        else:
            draw.line(corners.ravel().tolist(), shade, int(random.integers(1, 6)))
    blurred = image.filter(ImageFilter.GaussianBlur(random.uniform(0, 2)))
    pixels = np.asarray(blurred.resize((side, side), Image.Resampling.BILINEAR), np.float32)
    for cells, most in ((4, 40), (16, 12), (side, 8)):
        shading = Image.fromarray(random.normal(size=(cells, cells)).astype(np.float32))
        pixels = pixels + random.uniform(0, most) * np.asarray(shading.resize((side, side)))
    return pixels.clip(0, 255).astype(np.uint8)
