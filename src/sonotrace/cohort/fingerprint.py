"""A hash of an image that survives cropping, rescaling, mirroring, gain and burnt-in marks.

It lists the image's strongest blobs, found as in SIFT (Lowe, 2004), each with its place and the
signs of 64 cosine coefficients of the tissue round it. It holds no brightness and no blob's size.
"""

import itertools
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft, ndimage

from sonotrace.imaging.scan import Grey

FINGERPRINT_VERSION = 1
"""Fingerprints of different versions cannot be compared."""

Fingerprint = NDArray[np.uint8]
"""Packed landmarks, shape (FINGERPRINT_BYTES,)."""

Floats = NDArray[np.float32]

_RECORD = np.dtype([("code", "<u8"), ("place", "u1", 2)])
_MOST_LANDMARKS = 200
FINGERPRINT_BYTES = 1 + _MOST_LANDMARKS * _RECORD.itemsize

# Every image is squeezed to a square, so a copy that was resized out of proportion still matches.
_SIDE = 128
_SCALE_STEP = 2 ** (1 / 3)
_BLURS = 0.95 * _SCALE_STEP ** np.arange(8)
_FAINTEST = 0.01
_REACH = 6.0  # Half a patch's side, in blob sizes.
_SAMPLES = np.linspace(-1, 1, 12)

# These mostly say that a blob lies at the centre, which is true of every patch.
_UNINFORMATIVE = {(0, 0), (0, 2), (2, 0), (2, 2), (0, 4), (4, 0)}
_FREQUENCIES = sorted(
    (pair for pair in itertools.product(range(10), repeat=2) if pair not in _UNINFORMATIVE),
    key=lambda pair: pair[0] ** 2 + pair[1] ** 2,
)[:64]
_WAVES = fft.dct(np.eye(len(_SAMPLES)), norm="ortho", axis=0) * np.cos(_SAMPLES)
_BASIS = np.array([np.outer(_WAVES[down], _WAVES[across]) for down, across in _FREQUENCIES], "f4")
_MIRRORED_BITS = np.uint64(sum((across % 2) << bit for bit, (_, across) in enumerate(_FREQUENCIES)))


class Landmarks(NamedTuple):
    """A fingerprint, unpacked.

    Attributes:
        codes: Sign bits, the coarsest pattern in the lowest bit, shape (landmarks,).
        places: x and y from the centre, as fractions of width and height, shape (2, landmarks).
    """

    codes: NDArray[np.uint64]
    places: Floats

    def mirrored(self) -> Landmarks:
        """Return the landmarks of the image with left and right exchanged."""
        return Landmarks(self.codes ^ _MIRRORED_BITS, self.places * np.array([[-1], [1]], "f4"))


def fingerprint(pixels: Grey) -> Fingerprint:
    """Return what is needed to recognise an image again."""
    blurred = _scale_space(pixels)
    level, y, x = _blobs(blurred)
    signs = np.einsum("nyx,byx->nb", _patches(blurred, level, y, x), _BASIS) > 0
    records = np.zeros(_MOST_LANDMARKS, _RECORD)
    records["code"][: len(x)] = np.packbits(signs, bitorder="little").view("<u8")
    records["place"][: len(x)] = np.rint(np.column_stack([x, y]) * 255 / (_SIDE - 1))
    return np.concatenate([np.array([len(x)], np.uint8), records.view(np.uint8)])


def landmarks(packed: Fingerprint) -> Landmarks:
    """Unpack a fingerprint."""
    if packed.shape != (FINGERPRINT_BYTES,) or packed.dtype != np.uint8:
        raise ValueError(f"a fingerprint is {FINGERPRINT_BYTES} bytes; compute this one again")
    records = np.ascontiguousarray(packed[1:]).view(_RECORD)[: packed[0]]
    places = records["place"].T.astype(np.float32, order="C") / np.float32(255) - np.float32(0.5)
    return Landmarks(records["code"].astype(np.uint64), places)


def _scale_space(pixels: Grey) -> Floats:
    """Return the image at each of `_BLURS`, shape (levels, side, side)."""
    small = Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    # The root lets dark tissue compete with bright tissue and white text.
    levels = [np.sqrt(np.asarray(small, np.float32) + 8)]
    for more in np.sqrt(np.diff(_BLURS**2, prepend=0)):
        levels.append(ndimage.gaussian_filter(levels[-1], more, truncate=3))
    return np.stack(levels[1:])


def _blobs(blurred: Floats) -> Floats:
    """Return level, y and x of the strongest blobs, between samples, shape (3, blobs)."""
    contrast = np.abs(np.diff(blurred, axis=0))
    most = reduce(np.maximum, [contrast[:-2], contrast[2:], contrast[1:-1]])
    most = reduce(np.maximum, [most[:, :-2], most[:, 2:], most[:, 1:-1]])
    most = reduce(np.maximum, [most[..., :-2], most[..., 2:], most[..., 1:-1]])
    is_peak = (contrast[1:-1, 1:-1, 1:-1] == most) & (most > _FAINTEST)
    peaks = np.array(np.unravel_index(np.flatnonzero(is_peak), is_peak.shape)) + 1
    height = contrast[tuple(peaks)]

    blobs: Floats = peaks.astype(np.float32)
    for axis, step in enumerate(np.eye(3, dtype=int)[:, :, None]):
        before, after = contrast[tuple(peaks - step)], contrast[tuple(peaks + step)]
        blobs[axis] += (after - before) / (2 * ((height - before) + (height - after)) + 1e-9)

    margin = np.minimum(blobs[1:], _SIDE - 1 - blobs[1:]).min(axis=0)
    inside = np.flatnonzero(margin > _reach(blobs[0]) / 2)
    # Judged against their surroundings, blobs spread over the image instead of crowding on text.
    surroundings = ndimage.uniform_filter(contrast[2], _SIDE // 4 + 1)[tuple(peaks[1:])]
    strength = height / np.sqrt(surroundings + 1e-3)
    ranked = inside[np.argsort(-strength[inside], kind="stable")]
    # A screen's lettering could otherwise take every place and leave none for the tissue.
    central = margin[ranked] > _SIDE / 4
    reserved = central & (np.cumsum(central) <= _MOST_LANDMARKS // 4)
    return blobs[:, np.concatenate([ranked[reserved], ranked[~reserved]])[:_MOST_LANDMARKS]]


def _reach(level: Floats) -> Floats:
    return np.asarray(_REACH * _BLURS[0] * _SCALE_STEP**level, np.float32)


def _patches(blurred: Floats, level: Floats, y: Floats, x: Floats) -> Floats:
    """Resample the square round each blob, less its mean, shape (blobs, samples, samples)."""
    offsets = _reach(level)[:, None] * _SAMPLES.astype(np.float32)
    down, rows = np.modf(np.clip(y[:, None] + offsets, 0, _SIDE - 1.001)[:, :, None])
    across, columns = np.modf(np.clip(x[:, None] + offsets, 0, _SIDE - 1.001)[:, None, :])
    source = np.maximum(np.rint(level) - 1, 0)[:, None, None]
    corner = ((source * _SIDE + rows) * _SIDE + columns).astype(np.intp)
    upper = blurred.take(corner) * (1 - across) + blurred.take(corner + 1) * across
    lower = blurred.take(corner + _SIDE) * (1 - across) + blurred.take(corner + _SIDE + 1) * across
    patches: Floats = upper * (1 - down) + lower * down
    patches -= patches.mean(axis=(1, 2), keepdims=True)
    return patches
