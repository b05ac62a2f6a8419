"""PNG, JPEG, BMP and TIFF."""

import warnings
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from sonotrace.imaging import limits
from sonotrace.imaging.frames import Frames, Pixels, eight_bit
from sonotrace.imaging.scan import UnreadableError

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
_THUMBNAIL = 1
_WHITE_IS_ZERO = 0

# The limit on pixels here is lower than Pillow's, and is an error.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def picture_frames(file: BinaryIO) -> Frames:
    """Return a picture's pages as frames."""
    image = open_picture(file)
    pages = _pages(image)

    def decode(index: int) -> Pixels:
        image.seek(pages[index])
        pixels, alpha = decode_page(image)
        # Viewers hide what is fully transparent. Partial or blanket transparency is an accident
        # of export, and must not change the brightness.
        if alpha is not None and not alpha.all() and alpha.any():
            return pixels * (alpha > 0)[..., None]
        return pixels

    return Frames(len(pages), decode)


def open_picture(file: BinaryIO) -> Image.Image:
    """Read a picture's header, whatever its suffix says."""
    try:
        return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise limits.too_many_pixels() from None
    except UnidentifiedImageError:
        raise UnreadableError(
            "not an intact DICOM, PNG, JPEG, BMP or TIFF file; export it as one of these"
        ) from None


def decode_page(image: Image.Image) -> tuple[Pixels, Pixels | None]:
    """Return the current page upright. If it has alpha, it is RGB and the alpha comes too."""
    limits.check_pixels(*image.size)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        pixels = eight_bit(np.asarray(image))
        # Pillow inverts such a TIFF only up to 8 bits.
        inverted = _tiff_tag(image, ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
        return ~pixels if inverted else pixels, None
    if image.has_transparency_data:
        layered = image.convert("RGBA")
        return np.asarray(layered.convert("RGB")), np.asarray(layered.getchannel("A"))
    return np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB")), None


def _pages(image: Image.Image) -> list[int]:
    if image.format == "PNG":
        count = getattr(image, "n_frames", 1)
        limits.check_frames(count, limits.MOST_PAGES)
        return list(range(count))
    if image.format != "TIFF":
        return [0]
    pages = []
    while True:
        if not (_tiff_tag(image, ExifTags.Base.NewSubfileType) or 0) & _THUMBNAIL:
            limits.check_pixels(*image.size)
            pages.append(image.tell())
        try:
            image.seek(image.tell() + 1)
        except EOFError:
            return pages or [0]
        limits.check_frames(image.tell() + 1, limits.MOST_PAGES)


def _tiff_tag(image: Image.Image, tag: int) -> int | None:
    return image.tag_v2.get(tag) if isinstance(image, TiffImagePlugin.TiffImageFile) else None
