"""`imaging.bmode`, as a graph can hold it. Grey pixels say nothing of colour."""

# mypy: allow-untyped-defs, allow-untyped-calls

from sonotrace.inference.portable.script import FLOAT, INT64, mean, op, script, shares

_LEAST_SIDE = 48
_MOST_ASPECT = 12


@script
def _variance(values):
    deviations = values - mean(values)
    return mean(deviations * deviations)


@script
def _is_page(grey):
    detail = grey[1:-1] - (grey[:-2] + grey[2:]) / 2
    inked = mean(detail * detail * detail) < op.Pow(_variance(detail), 1.5) * -0.6
    return (mean(grey >= 110) > 0.5) & ((mean(grey > 200) > 0.8) | inked)


@script
def _has_speckle(grey, step):
    reach = op.Max(op.Shape(grey, end=1) / 256, 2)
    lines = op.Slice(grey, [0, 0], op.Shape(grey), [0, 1], op.Concat(reach, step * 2, axis=0))
    slopes = lines[1:] - lines[:-1]
    return mean(slopes[1:] * slopes[:-1] < -1) > 0.1


@script
def _is_white_noise(grey):
    part = op.Slice(grey, [0, 0], op.Min(op.Shape(grey), 512) / 8 * 8)
    blocks = op.AveragePool(op.Unsqueeze(part, [0, 1]), kernel_shape=[8, 8], strides=[8, 8])
    return _variance(blocks) * 64 < _variance(part[::4, ::4]) * 1.5


@script
def is_b_mode(tissue):
    """Tell whether the pixels are large enough, and no blank, page, drawing or noise."""
    size, grey = op.Shape(tissue), op.Cast(tissue, to=FLOAT)
    shortest, longest = op.ReduceMin(size, keepdims=0), op.ReduceMax(size, keepdims=0)
    large = (shortest >= _LEAST_SIDE) & (shortest * _MOST_ASPECT >= longest)
    step = op.Max(op.Cast(op.Sqrt(op.Cast(op.ReduceProd(size) / 20_000, to=FLOAT)), to=INT64), 1)
    # A sliver is refused for its shape, and must leave lines enough for the rest to run.
    step = op.Where(large, step, 1)
    sample = op.Slice(grey, [0, 0], size, [0, 1], op.Expand(step, [2]))
    commonest, _ = op.TopK(shares(sample), [2])
    flat = (_variance(sample) < 4) | (op.ReduceSum(commonest, keepdims=0) > 0.75)
    other = flat | _is_page(sample) | _is_white_noise(grey)
    return large & _has_speckle(grey, step) & op.Not(other)
