"""A case as a small picture for a page."""

import numpy as np
from PIL import Image, ImageFilter

from sonotrace.cohort.case import Case
from sonotrace.cohort.loading import load_example
from sonotrace.pages import jpeg_url

_SIDE = 200
_OUTLINE = (255, 200, 60)


def thumbnail(case: Case) -> str:
    """Return the tissue as it was read, with its outline, as a data URL. Empty if unreadable."""
    example, _ = load_example(case)
    if example is None:
        return ""
    picture = Image.fromarray(example.pixels).convert("RGB")
    picture.thumbnail((_SIDE, _SIDE))
    if example.outline is not None:
        mass = Image.fromarray(example.outline * np.uint8(255))
        edge = mass.resize(picture.size, Image.Resampling.NEAREST).filter(ImageFilter.FIND_EDGES)
        picture.paste(_OUTLINE, mask=edge)
    return jpeg_url(picture, quality=80)
