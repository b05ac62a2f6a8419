"""Finding copies of an image: an index proposes a few images, and their landmarks decide."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from sonotrace.cohort.fingerprint import (
    FINGERPRINT_VERSION,
    Fingerprint,
    Floats,
    Landmarks,
    fingerprint,
    landmarks,
)

__all__ = ["FINGERPRINT_VERSION", "Fingerprint", "find_copies", "fingerprint", "has_copy"]

# Proposing. Each table files a landmark under some of its code's coarser, steadier bits.
_TABLES = 6
_STEADY_BITS = 37
_MOST_PER_KEY = 128
_VOTE_DISTANCE = 12
_LEAST_VOTES = 3
_MOST_REFUSALS = 4

# Deciding. Distances between codes are in bits, and between places in image sides.
_MATCH_DISTANCE = 16
_PLACE_TOLERANCE = 0.015
_MOST_ZOOM = 2.0
_ANCHORS = np.triu_indices(8, 1)
_LEAST_AGREEING = 30
_LEAST_CELLS = 12
_LEAST_MIDDLE_CELLS = 8
_LEAST_MIDDLE_RATIO = 0.6


def find_copies(fingerprints: Sequence[Fingerprint]) -> list[tuple[int, int]]:
    """Return, in order, the fewest pairs i < j of copies that join each image to all its copies."""
    index, joined = _Index(fingerprints), DisjointSet(range(len(fingerprints)))
    pairs = []
    for j, one in enumerate(fingerprints):
        for i in index.copies(one, before=j, settled=partial(joined.connected, j)):
            joined.merge(i, j)
            pairs.append((i, j))
    return sorted(pairs)


def has_copy(fingerprints: Sequence[Fingerprint], known: Sequence[Fingerprint]) -> list[bool]:
    """Say of each fingerprint whether one of `known` is a copy of it."""
    index = _Index(known)
    return [next(index.copies(one, before=len(known)), None) is not None for one in fingerprints]


class _Index:
    """The landmarks of many images, in locality-sensitive hash tables."""

    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self._fingerprints = fingerprints
        codes = [landmarks(one).codes for one in fingerprints]
        self._codes = np.concatenate([np.empty(0, np.uint64), *codes])
        self._images = np.repeat(np.arange(len(codes), dtype=np.int32), [len(c) for c in codes])

        # Keys lengthen as the cohort grows, so that a look-up takes the same work at any size.
        key_bits = max(len(self._codes).bit_length(), 16)
        self._shift = np.uint64(64 - key_bits)
        # Steps of different lengths round a prime number of bits visit different sets of them.
        walks = [(np.arange(key_bits) * (2 + 3 * t) + 8 * t) % _STEADY_BITS for t in range(_TABLES)]
        self._masks = np.array([(1 << walk).sum() for walk in walks], np.uint64)[:, None]

        self._filed = np.empty((_TABLES, len(self._codes)), np.int32)
        self._starts = np.zeros((_TABLES, 2**key_bits + 1), np.int32)
        for table, mask in enumerate(self._masks):
            keys = self._keys(self._codes, mask)
            # The same order as a stable argsort, several times as fast.
            self._filed[table] = np.sort(keys << 32 | np.arange(len(keys))) & 0xFFFFFFFF
            self._starts[table, 1:] = np.bincount(keys, minlength=2**key_bits).cumsum()

    def copies(
        self, packed: Fingerprint, before: int, settled: Callable[[int], bool] = lambda _: False
    ) -> Iterator[int]:
        """Yield this image's copies among the first `before`, passing over the `settled` ones."""
        plain = landmarks(packed)
        for marks in plain, plain.mirrored():
            refusals = 0
            for image in self._proposals(marks, before):
                if settled(image):
                    continue
                other = self._fingerprints[image]
                if np.array_equal(packed, other) or _same_tissue(marks, landmarks(other)):
                    yield image
                elif (refusals := refusals + 1) == _MOST_REFUSALS:
                    break

    def _keys(self, codes: NDArray[np.uint64], masks: NDArray[np.uint64]) -> NDArray[np.int64]:
        """Gather the masked bits into a key, by Fibonacci hashing."""
        return ((codes & masks) * np.uint64(0x9E3779B97F4A7C15) >> self._shift).astype(np.int64)

    def _proposals(self, marks: Landmarks, before: int) -> list[int]:
        """List the images that have several of these landmarks, the likeliest first."""
        keys, tables = self._keys(marks.codes, self._masks), np.arange(_TABLES)[:, None]
        starts = self._starts[tables, keys]
        # Lettering that every image shares would otherwise make the search quadratic.
        sizes = np.minimum(self._starts[tables, keys + 1] - starts, _MOST_PER_KEY).ravel()
        starts = (starts + tables * len(self._codes)).ravel()
        slots = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        theirs = self._filed.take(slots)
        ours = np.repeat(np.tile(np.arange(len(marks.codes)), _TABLES), sizes)
        earlier = np.flatnonzero(theirs < np.searchsorted(self._images, np.int32(before)))
        ours, theirs = ours[earlier], theirs[earlier]

        close = np.bitwise_count(self._codes.take(theirs) ^ marks.codes[ours]) <= _VOTE_DISTANCE
        images = self._images.take(theirs[close]).astype(np.int64)
        # One vote for each landmark and image, however many tables bring them together.
        ballots = np.sort(images << 8 | ours[close])
        ballots = ballots[np.diff(ballots, prepend=-1) > 0]
        voters = ballots & 0xFF
        images, choices, votes = np.unique(ballots >> 8, return_inverse=True, return_counts=True)
        # A landmark that few images have says more than one that many have.
        support = np.bincount(choices, 1 / np.bincount(voters)[voters])
        likely = votes >= _LEAST_VOTES
        return [int(i) for i in images[likely][np.argsort(-support[likely], kind="stable")]]


def _same_tissue(one: Landmarks, other: Landmarks) -> bool:
    """Say whether one shift and zoom lays enough of the landmarks on their likes."""
    distances = np.bitwise_count(one.codes[:, None] ^ other.codes)
    nearest, distance = distances.argmin(axis=1), distances.min(axis=1)
    mutual = distances.argmin(axis=0)[nearest] == np.arange(len(nearest))
    matched = np.flatnonzero(mutual & (distance <= _MATCH_DISTANCE))
    if len(matched) < _LEAST_AGREEING:
        return False
    matched = matched[np.argsort(distance[matched], kind="stable")]
    ours, theirs = one.places.take(matched, axis=1), other.places.take(nearest[matched], axis=1)
    agree = _agreeing(ours, theirs)
    return (
        int(agree.sum()) >= _LEAST_AGREEING
        and _is_widespread(ours.compress(agree, axis=1), one.places)
        and _is_widespread(theirs.compress(agree, axis=1), other.places)
    )


def _agreeing(ours: Floats, theirs: Floats) -> NDArray[np.bool_]:
    """Mark the most matches that one affine map explains.

    Places have shape (2, matches), the best match first. As in RANSAC, each two of the best
    propose a shift and a zoom along each axis, and least squares refines the winner.
    """
    # Unlike indexing, `take` and `compress` keep rows contiguous, which is far faster to reduce.
    (start, end), (their_start, their_end) = (
        places.take(_ANCHORS, axis=1).swapaxes(0, 1)[..., None] for places in (ours, theirs)
    )
    here, there = end - start, their_end - their_start
    # The constant pulls the zoom to 1 along an axis on which two anchors are too close to tell.
    zoom = np.clip((here * there + 1e-4) / (here * here + 1e-4), 1 / _MOST_ZOOM, _MOST_ZOOM)
    moved = ours[:, None] * zoom + (their_start - start * zoom)
    fits = np.abs(moved - theirs[:, None]).max(axis=0) < _PLACE_TOLERANCE
    best = fits[fits.sum(axis=1).argmax()]
    design = np.array([*ours, np.ones(len(best))])
    chosen = design * best
    # The small ridge keeps matches that lie on one line solvable.
    affine = np.linalg.solve(chosen @ design.T + 1e-6 * np.eye(3), chosen @ theirs.T)
    return np.asarray(np.abs(affine.T @ design - theirs).max(axis=0) < _PLACE_TOLERANCE)


def _is_widespread(agreeing: Floats, places: Floats) -> bool:
    """Tell shared tissue from shared text, which is local, and a shared screen, which is hollow.

    Both arguments have shape (2, landmarks): those of one image that agree, and all of them.
    """
    if _cells(agreeing, grid=6) < _LEAST_CELLS:
        return False
    middle = _in_middle(agreeing)
    # Marks over the middle lower its share, and a crop leaves it few cells, so either will do.
    return _cells(agreeing[:, middle], grid=8) >= _LEAST_MIDDLE_CELLS or bool(
        middle.mean() >= _LEAST_MIDDLE_RATIO * _in_middle(places).mean()
    )


def _cells(places: Floats, grid: int) -> int:
    """Count the cells that hold a landmark, of `grid` by `grid` over the image."""
    column, row = np.minimum((places + 0.5) * grid, grid - 1).astype(np.intp)
    return int(np.count_nonzero(np.bincount(row * grid + column)))


def _in_middle(places: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.abs(places).max(axis=0) < 0.25)
