"""From stored samples to the grey or RGB that the scanner showed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut

from sonotrace.imaging.frames import Pixels, eight_bit
from sonotrace.imaging.scan import UnreadableError

_NEUTRAL = 128


def displayed(samples: NDArray[Any], interpretation: str, header: Dataset) -> Pixels:
    """Interpret one frame's raw samples, of shape (rows, columns) or (rows, columns, 3)."""
    match interpretation, samples.ndim:
        case "MONOCHROME2", 2:
            return eight_bit(samples)
        case "MONOCHROME1", 2:
            return ~eight_bit(samples)
        case "PALETTE COLOR", 2:
            first = header.RedPaletteColorLookupTableDescriptor[1]
            indices = samples.astype(np.int32) - first
            return np.asarray(_palette(header).take(indices, axis=0, mode="clip"))
        case "RGB" | "YBR_ICT" | "YBR_RCT", 3:
            # A JPEG 2000 decoder undoes its own colour transform.
            return _rgb(eight_bit(samples), tagged_ybr=False)
        case "YBR_FULL" | "YBR_FULL_422", 3:
            return _rgb(eight_bit(samples), tagged_ybr=True)
        case "YBR_PARTIAL_422", 3:
            return _rgb(_full_range(eight_bit(samples)), tagged_ybr=True)
    raise UnreadableError(
        "the photometric interpretation is not one that can be read; export as MONOCHROME2 or RGB"
    )


def _rgb(samples: Pixels, tagged_ybr: bool) -> Pixels:
    """Convert YBR exactly once.

    Archives compress and decompress without updating the tag. Much of any scanner's screen is
    grey, which is (v, v, v) in RGB and (v, 128, 128) in YBR, so the samples can overrule it.
    """
    first, second, third = samples[::4, ::4].astype(np.int16).transpose(2, 0, 1)
    as_rgb = np.mean((abs(first - second) < 3) & (abs(first - third) < 3))
    as_ybr = np.mean((abs(second - _NEUTRAL) < 3) & (abs(third - _NEUTRAL) < 3))
    if not (as_ybr > as_rgb if abs(as_ybr - as_rgb) > 0.25 else tagged_ybr):
        return samples
    size = samples.shape[1], samples.shape[0]
    return np.asarray(Image.frombytes("YCbCr", size, samples.tobytes()).convert("RGB"))


def _full_range(samples: Pixels) -> Pixels:
    """Stretch video's range, 16 to 235 for luma and 16 to 240 for chroma (PS3.3 C.7.6.3.1.2)."""
    stretched = (samples - np.array([16, _NEUTRAL, _NEUTRAL])) * 255 / (219, 224, 224)
    return np.asarray(np.rint(np.add(stretched, (0, _NEUTRAL, _NEUTRAL))).clip(0, 255), np.uint8)


def _palette(header: Dataset) -> Pixels:
    """Return the palette, with shape (entries, 3)."""
    entries, first, _ = header.RedPaletteColorLookupTableDescriptor
    entries = entries or 2**16
    if "RedPaletteColorLookupTableData" not in header:
        return eight_bit(apply_color_lut(np.arange(first, first + entries), header)[:, :3])
    # For plain tables, pydicom 3.0 ignores byte order and wraps indices to the entries' width.
    order = "<" if header.file_meta.TransferSyntaxUID.is_little_endian else ">"
    tables = []
    for colour in ("Red", "Green", "Blue"):
        words = np.frombuffer(header[f"{colour}PaletteColorLookupTableData"].value, f"{order}u2")
        tables.append(words if len(words) >= entries else words.astype("<u2").view(np.uint8))
    return eight_bit(np.stack(tables, axis=1)[:entries])
