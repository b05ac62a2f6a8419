"""Masks, however they were drawn and saved."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from sonotrace.imaging.files import opened
from sonotrace.imaging.frames import Pixels
from sonotrace.imaging.picture import decode_page, open_picture
from sonotrace.imaging.scan import Grey, Outline, UnreadableError

# Up to this value, a mask holds label numbers. In a brighter mask, such values are JPEG noise.
_MOST_LABELS = 32
_MOST_SHADED = 0.2
_MOST_BORDER = 0.9


def read_mask(paths: Sequence[Path], file_size: tuple[int, int]) -> Outline:
    """Return the union of masks drawn on a frame of `file_size`, in that frame's pixels.

    A mask of another size is never rescaled: even with the same aspect, it may have been drawn on
    a crop or on another image.

    Raises:
        UnreadableError: A mask cannot be decoded, does not fit, or is not a mask.
    """
    width, height = file_size
    union = np.zeros((height, width), dtype=np.bool_)
    for path in paths:
        with opened(path) as file:
            ink = _ink(*decode_page(open_picture(file)))
        if ink.shape != union.shape:
            raise UnreadableError(
                f"the mask is {ink.shape[1]}x{ink.shape[0]} but its image is {width}x{height}; "
                "draw or export the mask at the image's size"
            )
        union |= _outline(ink)
    return union


def _ink(pixels: Pixels, alpha: Pixels | None) -> Grey:
    ink: Grey = pixels
    if pixels.ndim == 3:
        ink = reduce(np.maximum, [pixels[..., 0], pixels[..., 1], pixels[..., 2]])
    if alpha is None or not alpha.any() or alpha.min() == alpha.max():
        return ink
    opaque = ink[alpha == alpha.max()]
    drawn_on_black = opaque.min() < opaque.max() / 8
    return ink * (alpha > 0) if drawn_on_black else alpha


def _outline(ink: Grey) -> Outline:
    peak = int(ink.max())
    if peak <= _MOST_LABELS:
        inside = ink > 0
    else:
        middle = ink[1:-1, 1:-1]
        sides = ink[:-2, 1:-1], ink[2:, 1:-1], ink[1:-1, :-2], ink[1:-1, 2:]
        flat = np.logical_and.reduce([middle == side for side in sides])
        marked = middle > _MOST_LABELS
        if np.count_nonzero(marked & ~flat & (middle < 0.75 * peak)) > _MOST_SHADED * ink.size:
            raise UnreadableError("the mask is shaded like a picture; name the image's mask file")
        # An anti-aliased edge crosses half of its fill, and each mass may have its own fill.
        inside = ink > int(middle[flat & marked].min(initial=peak)) // 2
    border = np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])
    if border.mean() > _MOST_BORDER:
        raise UnreadableError("the mask's background is not black; draw the mass bright on black")
    return inside
