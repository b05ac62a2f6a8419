"""Splitting a dual view, on clear evidence only: splitting a single scan is the worse mistake."""

import numpy as np

from sonotrace.imaging.frames import Area
from sonotrace.imaging.scan import Grey
from sonotrace.imaging.surround import BLACK, find_tissue, runs

_LEAST_PANE = 96
_LEAST_SHARE = 0.3
# How many times sharper than its neighbours a seam is, and how many times more the tissue differs
# across it than beside it. A scanner's panes are equal, so a seam elsewhere needs more evidence.
_CENTRAL_SEAM = 3.0, 2.0
_OTHER_SEAM = 8.0, 3.0
_DIVIDING_LINE = 1.5
_WIDEST_LINE = 3


def find_panes(pixels: Grey) -> list[Area]:
    """Return the tissue of each side-by-side pane, from left to right."""
    tissue = find_tissue(pixels)
    if tissue.width < 2 * _LEAST_PANE or tissue.height < _LEAST_PANE // 2:
        return [tissue]
    part = pixels[tissue.slices]
    divide = _gutter(part) or _seam(part)
    if divide is None:
        return [tissue]
    end, start = (tissue.left + column for column in divide)
    halves = tissue._replace(right=end), tissue._replace(left=start)
    return [find_tissue(pixels[half.slices]).within(half) for half in halves]


def _gutter(pixels: Grey) -> tuple[int, int] | None:
    """Find a band of plain columns that, unlike a shadow, has ruled edges or twin neighbours."""
    width = pixels.shape[1]
    # The top is where every scan has skin, even above the deepest shadow.
    top = pixels[: max(len(pixels) // 8, 16)].astype(np.int16)
    rows = np.sort(pixels[:: max(len(pixels) // 64, 1)], axis=0)
    low, shade, high = (rows[len(rows) * tenths // 10].astype(np.int16) for tenths in (1, 5, 9))
    plain = (high - low <= 3 * BLACK) & ((abs(top - shade) <= 3 * BLACK).mean(axis=0) > 0.7)
    for start, end in sorted(runs(plain), key=lambda run: run[0] - run[1]):
        left, right = pixels[:, :start], pixels[:, end:]
        if min(start, width - end) < max(_LEAST_PANE, _LEAST_SHARE * (width - end + start)):
            continue
        if end - start <= _WIDEST_LINE and not _differs(pixels, start - 2, end + 1, _DIVIDING_LINE):
            continue
        gutter = int(shade[(start + end) // 2])
        if (_ruled(left[:, ::-1], gutter) and _ruled(right, gutter)) or _twin_sectors(left, right):
            return start, end
    return None


def _ruled(pane: Grey, gutter: int) -> bool:
    """Tell whether the tissue is at full strength from its first columns on."""
    contrast = abs(pane[:, :24].astype(np.int16) - gutter).mean(axis=0)
    return bool(contrast[1] > max(4 * BLACK, 0.6 * contrast[12:].mean()))


def _twin_sectors(left: Grey, right: Grey) -> bool:
    """Tell whether both sides have the same fan-shaped top, which is its own mirror image."""
    width = min(left.shape[1], right.shape[1])
    if abs(left.shape[1] - right.shape[1]) > width / 8:
        return False
    depth = len(left) // 3
    first, second = left[:depth, :width] > BLACK, right[:depth, -width:] > BLACK
    alike = min((first == second).mean(), (first == first[:, ::-1]).mean())
    return bool(first.mean() < 0.85 and alike > 0.88)


def _seam(pixels: Grey) -> tuple[int, int] | None:
    """Find where two panes touch: the one column at which the tissue breaks at every depth."""
    width = pixels.shape[1]
    margin = max(_LEAST_PANE, int(_LEAST_SHARE * width))
    reach = 8
    middle = pixels[:: max(len(pixels) // 192, 1), margin - reach - 1 : width - margin + reach + 1]
    # The root keeps a caliper or a Doppler box, bright but short, from outweighing the rest.
    steps = np.sqrt(abs(np.diff(middle.astype(np.float32), axis=1))).mean(axis=0)
    at = reach + int(steps[reach:-reach].argmax())
    column = margin - reach + at
    sharper, stranger = _CENTRAL_SEAM if abs(column / width - 0.5) < 0.03 else _OTHER_SEAM
    usual = max(steps[[at - 4, at - 3, at + 3, at + 4]].mean(), np.median(steps))
    if steps[at] ** 2 <= sharper * usual**2:
        return None
    return (column, column) if _differs(pixels, column - 3, column + 2, stranger) else None


def _differs(pixels: Grey, left: int, right: int, times: float) -> bool:
    """Tell whether two columns differ `times` more than those as far apart on either side.

    A caliper's line has the same tissue on both sides. So has a wide mass that the sonographer has
    pieced together from both panes, which must stay whole.
    """
    columns = pixels[:, [2 * left - right, left, right, 2 * right - left]].astype(np.int16)
    before, across, after = abs(np.diff(columns, axis=1)).mean(axis=0)
    return bool(across > times * (before + after) / 2)
