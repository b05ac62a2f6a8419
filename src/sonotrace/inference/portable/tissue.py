"""`imaging.surround`, as a graph can hold it. Places are a row and a column, shape (2,).

The reader cuts a screen into islands of tissue and chooses among them. This chooses among runs of
rows and then of columns, which comes to the same unless the screen has other pictures on it.
"""

# mypy: allow-untyped-defs, allow-untyped-calls

from sonotrace.imaging.surround import BLACK
from sonotrace.inference.portable.script import (
    FLOAT,
    INT32,
    INT64,
    first,
    mean,
    means,
    op,
    script,
    shares,
)

_SOLID = 8
_LEAST_PIECE = 24
_LEAST_FRINGE = 0.15
_MOST_SPREAD = 2 * BLACK
_MOST_RINGING = 3 * BLACK


@script
def _pair(row, column):
    return op.Concat(op.Reshape(row, [1]), op.Reshape(column, [1]), axis=0)


@script
def _background(grey):
    """Return the surround's shade and noise: black, unless another runs down both sides."""
    sides = op.Reshape(op.Gather(grey, [0, -1], axis=1), [-1])
    ordered, _ = op.TopK(sides, op.Shape(sides), largest=0)
    eighths = op.Gather(ordered, op.Shape(sides) * [1, 4, 7] / 8)
    shade, spread = eighths[1], eighths[2] - eighths[0]
    on_top = mean(op.Abs(grey[0] - shade) <= spread + BLACK) > 0.3
    below = (spread == 0) & (mean(op.Gather(grey, -1) == shade) > 0.95)
    plain = op.Cast((spread <= _MOST_SPREAD) & (on_top | below), to=FLOAT)
    return plain * shade, plain * spread * 2


@script
def _banner(lines, step):
    """Count the lines of one flat shade at the start, or with a `step` of -1 at the end."""
    counts = shares(op.Gather(lines, op.Min(step, 0)))
    shade = op.Cast(op.ArgMax(counts, keepdims=0), to=FLOAT)
    depth = op.Constant(value_int=0)
    if (shade > BLACK) & (op.ReduceMax(counts, keepdims=0) >= 0.5):
        share = means(op.Abs(lines - shade) <= 1)
        share = op.Where(step > 0, share, share[::-1])
        end = first(share < 0.3)
        depth = op.Where(op.Gather(share, end - 1) > 0.8, end, 0)
    return depth


@script
def _between_banners(lines):
    length = op.Shape(lines)[0]
    start, end = _banner(lines, 1), length - _banner(lines, -1)
    enough = end - start >= _LEAST_PIECE
    return op.Where(enough, start, 0), op.Where(enough, end, length)


@script
def _run_totals(amounts, runs):
    """Give each line the sum of `amounts` over its run."""
    zeros = op.Expand(0.0, op.Shape(runs) + 1)
    return op.Gather(op.ScatterElements(zeros, runs, amounts, reduction="add"), runs)


@script
def _of_tissue(solid, speckled, least):
    """Mark the lines in runs that are thick, speckled, and over `least` times the largest."""
    filled = op.Sign(solid)
    runs = op.CumSum(op.Cast(1 - filled, to=INT64), 0)
    size = _run_totals(solid, runs) * filled
    thick = _run_totals(filled, runs) + _SOLID > _LEAST_PIECE
    size = size * op.Cast(thick & (_run_totals(speckled, runs) > size / 4), to=FLOAT)
    return op.Cast(size > least * op.ReduceMax(size), to=FLOAT)


@script
def _span(amounts):
    """Return the start and end of the lines that the marked squares cover."""
    marked = op.Cast(amounts > 0, to=INT32)
    return op.ArgMax(marked, keepdims=0), op.ArgMax(
        marked, keepdims=0, select_last_index=1
    ) + _SOLID


@script
def _faint(brightness):
    """Count the faint lines that JPEG leaves before a sharp edge."""
    block = brightness[:_SOLID]
    return first(block >= op.Min(op.ReduceMax(block) / 4, _MOST_RINGING))


@script
def _fringe(strength, share):
    """Count the lines that continue the first, until they go blank or drop off an edge."""
    stop = (share[1:] < _LEAST_FRINGE) | (strength[:-1] > op.Max(strength[1:] * 3, BLACK))
    return first(op.Concat(stop, [True], axis=0))


@script
def _with_fringe(contrast, noise, start, end):
    strength, share = means(contrast), means(contrast > noise)
    before = _fringe(strength[start::-1], share[start::-1])
    return start - before, end + _fringe(strength[end - 1 :], share[end - 1 :])


@script
def _tissue(grey, shade, noise):
    contrast = op.Abs(grey - shade)
    marked = contrast > op.Max(noise, BLACK)
    marked = marked[1:, 1:] & marked[:-1, 1:] & marked[1:, :-1] & marked[:-1, :-1]
    marked = marked[2:, 2:] & marked[:-2, 2:] & marked[2:, :-2] & marked[:-2, :-2]
    marked = marked[4:, 4:] & marked[:-4, 4:] & marked[4:, :-4] & marked[:-4, :-4]
    here = grey[:-7, :-7]
    speckled = op.Cast(marked & (here != grey[2:-5, :-7]) & (here != grey[:-7, 2:-5]), to=FLOAT)
    solid = op.Cast(marked, to=FLOAT)

    # A shadow or a cyst can leave a small piece below the rest. One beside it is a thumbnail.
    rows = _of_tissue(means(solid), means(speckled), 0.0)
    columns = _of_tissue(rows @ solid, rows @ speckled, 1.0 / 6.0)
    top, bottom = _span(rows * (solid @ columns))
    left, right = _span(columns)

    core = grey[top:bottom, left:right]
    down, across = means(core), op.ReduceMean(core, [0], keepdims=0)
    top, bottom = top + _faint(down), bottom - _faint(down[::-1])
    left, right = left + _faint(across), right - _faint(across[::-1])

    top, bottom = _with_fringe(contrast[:, left:right], noise, top, bottom)
    left, right = _with_fringe(op.Transpose(contrast[top:bottom]), noise, left, right)
    found = op.ReduceMax(columns) > 0
    return op.Where(found, _pair(top, left), 0), op.Where(
        found, _pair(bottom, right), op.Shape(grey)
    )


@script
def find_tissue(pixels):
    """Return the tissue of a frame of any size, and the place at which it begins."""
    # A frame too small for the slices is made up with black. It is still too small for an answer.
    lacking = op.Max(_LEAST_PIECE - op.Shape(pixels), 0)
    tissue = op.Pad(pixels, op.Concat([0, 0], lacking, axis=0))
    origin = op.Constant(value_ints=[0, 0])
    # A screen may itself lie in a viewer's window, or on a page.
    for _ in range(4):
        size, grey = op.Shape(tissue), op.Cast(tissue, to=FLOAT)
        shade, noise = _background(grey)
        corner = op.Constant(value_ints=[0, 0])
        if shade <= BLACK:
            top, bottom = _between_banners(grey)
            left, right = _between_banners(op.Transpose(grey[top:bottom]))
            grey, corner = grey[top:bottom, left:right], _pair(top, left)
            shade, noise = _background(grey)
        start, end = _tissue(grey, shade, noise)
        tissue, origin = op.Slice(tissue, corner + start, corner + end), origin + corner + start
        settled = mean(op.Shape(tissue) == size) == 1
        if settled:
            break
    return tissue, origin
