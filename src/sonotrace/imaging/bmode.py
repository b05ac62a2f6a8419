"""Whether a pane's pixels can be B-mode ultrasound."""

import math

import numpy as np

from sonotrace.imaging.frames import Pixels
from sonotrace.imaging.scan import Grey, UnsupportedError

_LEAST_SIDE = 48
_MOST_ASPECT = 12
# Doppler that fills a mass covers about 14% of a pane. Coloured marks and small boxes, under 2%.
_MOST_COLOUR = 0.1
_REMEDY = "give a B-mode ultrasound image of the breast"


def check_b_mode(grey: Grey, shown: Pixels) -> None:
    """Refuse a pane, given as grey and as it was shown, that is plainly something else."""
    height, width = grey.shape
    if min(height, width) < max(_LEAST_SIDE, max(height, width) / _MOST_ASPECT):
        raise UnsupportedError(
            f"the image area is only {width}x{height} pixels; export the scan at its full size"
        )
    step = max(math.isqrt(grey.size // 20_000), 1)
    sample = grey[::step, ::step]
    shares = np.bincount(sample.ravel(), minlength=256) / sample.size
    if sample.std() < 2:
        raise UnsupportedError(f"the image is blank; {_REMEDY}")
    if shown.ndim == 3 and (colour := _colour_share(sample, shown[::step, ::step])) > _MOST_COLOUR:
        raise UnsupportedError(
            f"{colour:.0%} of the image is in colour, as in Doppler, elastography or a photograph; "
            "give the plain B-mode image"
        )
    if _is_page(sample):
        raise UnsupportedError(f"the image is dark on light, like a page; {_REMEDY}")
    if np.sort(shares)[-2:].sum() > 0.75 or not _has_speckle(grey, step):
        raise UnsupportedError(f"the image has no speckle, like a mask or drawing; {_REMEDY}")
    if _is_white_noise(grey):
        raise UnsupportedError(f"the image is only noise; {_REMEDY}")


def _colour_share(grey: Grey, rgb: Pixels) -> float:
    """Return the share of pixels whose colour no tinted grey map explains.

    A tint has one hue, and gives each brightness one colour.
    """
    level = grey.ravel()
    chroma = rgb.reshape(-1, 3)[:, ::2].astype(np.float32) - level[:, None]
    if abs(chroma).max() < 16:
        return 0.0
    bands = level // 16
    tint = np.zeros((16, 2), dtype=np.float32)
    for band in np.unique(bands):
        tint[band] = np.median(chroma[bands == band], axis=0)
    # A brightness that the tissue hardly uses must not lend its colour to the tint.
    hue = np.median(chroma[level > 16], axis=0) if level.max() > 16 else tint[0]
    strength = float(np.hypot(*hue))
    if strength < 3:
        return float(np.mean(np.hypot(*chroma.T) > 24))
    hue /= strength
    turned = tint @ hue < 0.7 * np.hypot(*tint.T)
    tint[turned] = 0
    return float(np.mean(np.hypot(*(chroma - tint[bands]).T) > 20))


def _is_page(grey: Grey) -> bool:
    """Ink is a few pixels far darker than those round them. Echoes stray both ways, or upwards."""
    if np.median(grey) < 110:
        return False
    lines = grey.astype(np.float32)
    detail = lines[1:-1] - (lines[:-2] + lines[2:]) / 2
    return bool(np.mean(grey > 200) > 0.8 or np.mean(detail**3) < -0.6 * detail.std() ** 3)


def _has_speckle(grey: Grey, step: int) -> bool:
    """Speckle makes brightness rise and fall every few pixels. Shading and flat fills do not."""
    reach = max(len(grey) // 256, 2)
    lines = grey[::reach, :: 2 * step].astype(np.int16)
    slopes = np.diff(lines, axis=0)
    turns = slopes[1:].astype(np.int32) * slopes[:-1] < -1
    return bool(turns.mean() > 0.1)


def _is_white_noise(grey: Grey) -> bool:
    """Averaging n unrelated pixels divides their variance by n. Tissue keeps far more."""
    height, width = min(len(grey), 512) // 8, min(grey.shape[1], 512) // 8
    part = grey[: 8 * height, : 8 * width]
    blocks = part.reshape(height, 8, -1).sum(axis=1, dtype=np.float32).reshape(height, width, 8)
    return bool(blocks.sum(axis=2).var() / 64 < 1.5 * part[::4, ::4].var())
