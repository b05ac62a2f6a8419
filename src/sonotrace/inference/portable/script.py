"""ONNX Script, in which the parts before and after a model's own graph are written.

A function under `@script` is compiled, not run: its operators and slices become nodes.
"""

# mypy: allow-untyped-defs, allow-untyped-calls

from typing import Any

import onnx
import onnxscript

OURS = onnxscript.values.Opset("sonotrace", 1)
INT32, INT64 = onnx.TensorProto.INT32, onnx.TensorProto.INT64
FLOAT, DOUBLE = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE

op: Any = onnxscript.opset20
script = onnxscript.script(OURS, default_opset=op)


@script
def first(marked):
    """Return the place of the first True in a line, or 0."""
    return op.ArgMax(op.Cast(marked, to=INT32), keepdims=0)


@script
def mean(values):
    """Return the mean of all the values, or the share that are True."""
    return op.ReduceMean(op.Cast(values, to=FLOAT), keepdims=0)


@script
def means(lines):
    """Do as `mean` does, for each line."""
    return op.ReduceMean(op.Cast(lines, to=FLOAT), [1], keepdims=0)


@script
def shares(grey):
    """Return the share of the pixels that have each of the 256 shades."""
    shades = op.Cast(op.Reshape(grey, [-1]), to=INT64)
    ones = op.Expand(1.0, op.Shape(shades))
    counts = op.ScatterElements(op.Expand(0.0, [256]), shades, ones, reduction="add")
    return counts / op.ReduceSum(ones)
