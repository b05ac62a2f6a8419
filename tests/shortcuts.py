"""Slow steps that many tests repeat with the same input. Each is done once, and remembered."""

import hashlib
import io
import pickle
from copy import deepcopy
from pathlib import Path

import onnx_ir as ir

from sonotrace.cohort import loading, outlines
from sonotrace.model import export
from sonotrace.storage import staged_file
from sonotrace.training import augmentation


def take(folder):
    """Take the shortcuts in this process. Processes that name one folder share their traces."""
    export._traced = traced_once(export._traced, Path(folder))
    outlines.measure = once(outlines.measure)
    loading.fingerprint = once(loading.fingerprint)
    augmentation.without_marks = once(augmentation.without_marks)


def prelude(folder):
    """Return code that takes the shortcuts in a new interpreter."""
    return (
        f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
        f"import sonotrace, shortcuts; shortcuts.take({str(folder)!r})\n"
    )


def traced_once(trace, folder):
    """Give a known architecture its earlier graph, with the new tensors."""

    def traced(path, inputs, outputs):
        tensors = dict(path.named_parameters()) | dict(path.named_buffers())
        file = folder / f"{digest(path, blanked=tensors.values())}.onnx"
        if not file.exists():
            model = trace(path, inputs, outputs)
            with staged_file(file) as stage:
                ir.save(model, stage, format="protobuf")
            return model
        model = ir.load(file)
        for name in tensors.keys() & model.graph.initializers.keys():
            model.graph.initializers[name].const_value = ir.tensor(tensors[name].numpy(), name=name)
        return model

    return traced


def once(function):
    """Remember a pure function's results. Each caller gets a copy of its own."""
    known = {}

    def remembered(*arguments):
        if (key := digest(arguments)) not in known:
            known[key] = function(*arguments)
        return deepcopy(known[key])

    return remembered


def digest(value, blanked=()):
    """Digest all that a value holds, except the numbers in the `blanked` tensors."""
    shapes = {id(tensor): f"{tensor.dtype} {tensor.shape}" for tensor in blanked}

    def stand_in(part):
        # A set's order differs from one process to the next.
        return repr(sorted(part)) if isinstance(part, set) else shapes.get(id(part))

    pickler = pickle.Pickler(written := io.BytesIO())
    pickler.persistent_id = stand_in
    pickler.fast = True  # Otherwise the bytes depend on which equal strings are one object.
    pickler.dump(value)
    return hashlib.sha256(written.getvalue()).hexdigest()
