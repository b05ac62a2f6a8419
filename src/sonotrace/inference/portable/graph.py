"""Joining a model's own graph and weights to the steps that come before and after it."""

import json
import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir as ir
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.optimizer import optimize

from sonotrace.inference.assessment import Decision
from sonotrace.inference.card import GRAPH, WEIGHTS, ModelCard
from sonotrace.inference.portable.answer import STATUSES, calibrate, decide, describe, judge, place
from sonotrace.inference.portable.bmode import is_b_mode
from sonotrace.inference.portable.script import OURS
from sonotrace.inference.portable.tissue import find_tissue
from sonotrace.inference.runtime import Look

_Steps = dict[Any, tuple[str, str]]

FORMAT = 1
# A value inside the graph that has a number whatever the status.
LOG_ODDS = "log_odds"

# Each step, with the names of what it takes and gives. The model's own names begin with "path/".
_BEFORE: _Steps = {
    find_tissue: ("pixels", "path/pixels origin"),
    is_b_mode: ("path/pixels", "b_mode"),
}
_AFTER: _Steps = {
    judge: ("b_mode path/ultrasound path/confidence least path/logit", "status answered"),
    calibrate: ("path/logit slope intercept", LOG_ODDS),
    decide: (f"answered {LOG_ODDS} threshold decisions", "probability decision"),
    describe: ("answered path/edited risks words", "concept_scores concept_levels"),
    place: ("answered path/box path/pixels origin", "box"),
}
# Folding anything larger would turn the weights from half precision into full.
_LARGEST_FOLDED = 256


def portable_model(folder: Path, card: ModelCard) -> onnx.ModelProto:
    """Return the whole of prediction from grey pixels, with the weights inside."""
    source = _with_weights(folder)
    path = onnx.compose.add_prefix_graph(source.graph, "path/")
    outputs = {
        "probability": (TensorProto.FLOAT, []),
        "status": (TensorProto.INT64, []),
        "decision": (TensorProto.STRING, []),
        "concept_scores": (TensorProto.FLOAT, [len(card.concepts)]),
        "concept_levels": (TensorProto.STRING, [len(card.concepts)]),
        "box": (TensorProto.FLOAT, [4]),
    }
    computed = {output.name for output in path.output}
    constants = [
        numpy_helper.from_array(value, name)
        for name, value in _constants(card).items()
        if name not in computed
    ]
    graph = helper.make_graph(
        [*_calls(_BEFORE), *path.node, *_calls(_AFTER)],
        "sonotrace",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["height", "width"])],
        [helper.make_tensor_value_info(name, *kind) for name, kind in outputs.items()],
        [*path.initializer, *constants],
    )
    functions = {
        function.name: function
        for step in _BEFORE | _AFTER
        for function in (step.to_function_proto(), *step.to_model_proto().functions)
    }
    model = ir.from_proto(
        helper.make_model(
            graph,
            ir_version=source.ir_version,
            opset_imports=[*source.opset_import, helper.make_opsetid(OURS.domain, OURS.version)],
            functions=functions.values(),
            producer_name="sonotrace",
            producer_version=version("sonotrace"),
        )
    )
    for library in ("onnxscript", "onnx_ir"):
        logging.getLogger(library).setLevel(logging.ERROR)
    optimize(model, input_size_limit=_LARGEST_FOLDED)
    ClearMetadataAndDocStringPass()(model)
    model.metadata_props.update(_metadata(card))
    return ir.to_proto(model)


def _with_weights(folder: Path) -> onnx.ModelProto:
    """Read the weights in by hand: `onnx.load` refuses the links that some installers make."""
    model = onnx.load(folder / GRAPH, load_external_data=False)
    weights = (folder / WEIGHTS).read_bytes()
    for tensor in filter(onnx.external_data_helper.uses_external_data, model.graph.initializer):
        where = {entry.key: entry.value for entry in tensor.external_data}
        start = int(where["offset"])
        tensor.raw_data = weights[start : start + int(where["length"])]
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    return model


def _calls(steps: _Steps) -> list[onnx.NodeProto]:
    return [
        helper.make_node(step.name, takes.split(), gives.split(), domain=OURS.domain)
        for step, (takes, gives) in steps.items()
    ]


def _constants(card: ModelCard) -> dict[str, NDArray[Any]]:
    """Return the card's numbers and words, and stand-ins for what a model's path may lack."""
    most = max((len(concept.levels) for concept in card.concepts), default=1)
    risks = np.full((len(card.concepts), most), -1, np.float32)
    words = np.full((len(card.concepts), 1 + most), "", object)
    for row, concept in enumerate(card.concepts):
        risks[row, : len(concept.levels)] = concept.risks
        words[row, 1 : 1 + len(concept.levels)] = concept.words
    return {
        "slope": np.array(card.calibration.slope, np.float64),
        "intercept": np.array(card.calibration.intercept, np.float64),
        "threshold": np.array(card.threshold, np.float64),
        "least": np.array(card.least_confidence, np.float32),
        "decisions": np.array(["", Decision.BELOW_THRESHOLD, Decision.SUSPICIOUS], object),
        "risks": risks,
        "words": words,
        "path/drawn": np.zeros(4, np.float32),
        "path/ultrasound": np.array(Look.ultrasound, np.float32),
        "path/confidence": np.array(Look.confidence, np.float32),
        "path/edited": np.zeros_like(risks),
        "path/box": np.full(4, np.nan, np.float32),
    }


def _metadata(card: ModelCard) -> dict[str, str]:
    lexicon = [
        {"name": concept.name, "levels": concept.words, "risks": concept.risks}
        for concept in card.concepts
    ]
    return {
        "format": str(FORMAT),
        "notice": card.notice,
        "model": card.id,
        "threshold": json.dumps(card.threshold),
        "statuses": json.dumps(STATUSES),
        "lexicon": json.dumps(lexicon),
        "notes": json.dumps(card.training.notes),
    }
