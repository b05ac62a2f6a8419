"""Finding the tissue on a scanner's screen.

Every rule looks at pixels near the tissue and none at the size of the frame, so a scan gets the
same crop alone as in a screenshot. Shadows are as black as the surround: only whole rows and
columns with no tissue in them are removed.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sonotrace.imaging.frames import Area, whole
from sonotrace.imaging.scan import Grey

Marked = NDArray[np.bool_]

BLACK = 3
# Wider than the strokes of text, rulers and body markers. A power of two.
_SOLID = 8
_LEAST_PIECE = 24
_WIDEST_GREY_SCALE = 48
_LEAST_FRINGE = 0.15


def find_tissue(pixels: Grey) -> Area:
    """Return the area that holds the tissue, or the whole frame if there is none to be seen."""
    area = whole(pixels)
    # A screen may itself lie in a viewer's window, or on a page.
    for _ in range(4):
        part = pixels[area.slices]
        shade, _ = _background(part)
        inner = _tissue(part).within(area) if shade > BLACK else area
        if inner == area:
            inner = _without_banners(part).within(area)
            inner = _tissue(pixels[inner.slices]).within(inner)
        if inner == area:
            break
        area = inner
    return area


def runs(marked: Marked) -> list[tuple[int, int]]:
    """Return the start and end of each run of True in a line."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _without_banners(pixels: Grey) -> Area:
    top, bottom = _between_banners(pixels)
    left, right = _between_banners(pixels[top:bottom].T)
    return Area(left, top, right, bottom)


def _between_banners(lines: Grey) -> tuple[int, int]:
    first, last = _banner(lines), _banner(lines[::-1])
    if len(lines) - first - last < _LEAST_PIECE:
        # A grey surround passes for a banner that reaches across the scan to the real one.
        first, last = (first, 0) if first < last else (0, last)
    enough = len(lines) - first - last >= _LEAST_PIECE
    return (first, len(lines) - last) if enough else (0, len(lines))


def _banner(lines: Grey) -> int:
    """Count the first lines that are one flat shade, perhaps with text, up to a straight edge."""
    counts = np.bincount(lines[0])
    shade = int(counts.argmax())
    if shade <= BLACK or counts[shade] < lines.shape[1] / 2:
        return 0
    share = _near(lines, shade, 1).mean(axis=1)
    end = int(np.argmax(share < 0.3))
    return end if end and share[end - 1] > 0.8 else 0


def _tissue(pixels: Grey) -> Area:
    shade, noise = _background(pixels)
    solid = ~_near(pixels, shade, max(noise, BLACK))
    for step in (1, 2, 4):
        solid = solid[step:] & solid[:-step]
        solid = solid[:, step:] & solid[:, :-step]
    cores = (
        Area(core.left, core.top, core.right + _SOLID - 1, core.bottom + _SOLID - 1)
        for core in _islands(solid, whole(solid))
    )
    pieces = [core for core in cores if _speckled(pixels[core.slices])]
    if not pieces:
        return whole(pixels)
    main = max(pieces, key=lambda piece: piece.size)
    # A shadow or a cyst can cut tissue in two. Thumbnails and logos are small and lie apart.
    kept = [piece for piece in pieces if piece.size > main.size / 6 or _adjoins(piece, main)]
    lefts, tops, rights, bottoms = zip(*kept, strict=True)
    area = Area(min(lefts), min(tops), max(rights), max(bottoms))
    area = _without_ringing(pixels[area.slices]).within(area)
    return _with_fringe(area, pixels, shade, noise)


def _background(pixels: Grey) -> tuple[int, int]:
    """Return the surround's shade and noise: black, unless another runs down both sides."""
    sides = np.concatenate([pixels[:, 0], pixels[:, -1]])
    low, shade, high = np.sort(sides)[np.array([1, 4, 7]) * len(sides) // 8].tolist()
    on_top = _near(pixels[0], shade, BLACK + high - low).mean()
    # A banner may hide the top. Deep tissue is dark too, so the bottom must be flat throughout.
    below = high == low and _near(pixels[-1], shade, 0).mean() > 0.95
    if high - low <= 2 * BLACK and (on_top > 0.3 or below):
        return shade, 2 * (high - low)
    return 0, 0


def _near(pixels: Grey, shade: int, tolerance: int) -> Marked:
    return (pixels >= max(shade - tolerance, 0)) & (pixels <= min(shade + tolerance, 255))


def _islands(solid: Marked, area: Area, depth: int = 4) -> Iterator[Area]:
    """Cut along empty rows and columns until no cut is left."""
    part = solid[area.slices]
    for top, bottom in runs(np.any(part, axis=1)):
        for left, right in runs(np.any(part[top:bottom], axis=0)):
            island = Area(left, top, right, bottom).within(area)
            if min(island.width, island.height) + _SOLID <= _LEAST_PIECE:
                continue
            if island == area or depth == 0:
                yield island
            else:
                yield from _islands(solid, island, depth - 1)


def _speckled(pixels: Grey) -> bool:
    """Tissue varies both ways nearly everywhere. A grey scale, a button or a panel does not."""
    here, beside, below = pixels[:-2:2, :-2:2], pixels[:-2:2, 2::2], pixels[2::2, :-2:2]
    return bool(np.count_nonzero((here != beside) & (here != below)) > 0.25 * here.size)


def _adjoins(piece: Area, main: Area) -> bool:
    below = piece.top >= main.top and main.left <= piece.left and piece.right <= main.right
    gap = max(piece.left - main.right, main.left - piece.right)
    level = abs(piece.top - main.top) <= _SOLID and piece.height > main.height / 2
    return below or (level and gap < main.width / 2 and piece.width > _WIDEST_GREY_SCALE)


def _with_fringe(area: Area, pixels: Grey, shade: int, noise: int) -> Area:
    """Grow over tissue that is too faint or thin to be solid."""

    def fringe(lines: Grey) -> int:
        """Count the lines that continue the first, until they go blank or drop off an edge."""
        before = 0.0
        for count, line in enumerate(lines):
            contrast = abs(line.astype(np.int16) - shade)
            strength = float(contrast.mean())
            blank = np.count_nonzero(contrast > noise) < _LEAST_FRINGE * len(line)
            if count and (blank or before > max(3 * strength, BLACK)):
                return count - 1
            before = strength
        return len(lines) - 1

    rows = pixels[:, area.left : area.right]
    top = area.top - fringe(rows[area.top :: -1])
    bottom = area.bottom + fringe(rows[area.bottom - 1 :])
    columns = pixels[top:bottom].T
    left = area.left - fringe(columns[area.left :: -1])
    return Area(left, top, area.right + fringe(columns[area.right - 1 :]), bottom)


def _without_ringing(pixels: Grey) -> Area:
    """Drop the faint lines that JPEG leaves in the surround, within a block of a sharp edge."""

    def faint(lines: Grey) -> int:
        brightness = lines[:_SOLID].mean(axis=1)
        return int(np.argmax(brightness >= min(brightness.max() / 4, 3 * BLACK)))

    height, width = pixels.shape
    columns = pixels.T
    return Area(
        faint(columns), faint(pixels), width - faint(columns[::-1]), height - faint(pixels[::-1])
    )
