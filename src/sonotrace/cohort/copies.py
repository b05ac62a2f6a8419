"""Finding copies of an image."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sonotrace.imaging.scan import Grey

FINGERPRINT_VERSION = 1

Fingerprint = NDArray[np.uint8]
"""Packed bits, of one length for every image."""


def fingerprint(pixels: Grey) -> Fingerprint:
    """Return what is needed to recognise an image again."""
    small = np.asarray(Image.fromarray(pixels).convert("F").resize((32, 33)))
    return np.packbits(np.diff(small, n=1, axis=0) > 0)


def find_copies(fingerprints: Sequence[Fingerprint]) -> list[tuple[int, int]]:
    """Return the pairs i < j that are copies or near-copies."""
    return [(i, j) for i, one in enumerate(fingerprints) for j in _near(one, fingerprints) if i < j]


def has_copy(fingerprints: Sequence[Fingerprint], known: Sequence[Fingerprint]) -> list[bool]:
    """Say of each fingerprint whether one of `known` is a copy of it."""
    return [len(known) > 0 and bool(_near(one, known)) for one in fingerprints]


def _near(one: Fingerprint, others: Sequence[Fingerprint]) -> list[int]:
    return [int(j) for j in np.flatnonzero(np.bitwise_count(np.stack(others) ^ one).sum(1) < 60)]
