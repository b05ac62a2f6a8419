"""From the one PyTorch definition to a model's weights, and the graph that reads them."""

import json
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx_ir as ir
import torch
from onnxscript.optimizer import optimize
from safetensors.torch import save

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, Grey
from sonotrace.inference.card import GRAPH, WEIGHTS, Preprocessing
from sonotrace.inference.runtime import Runtime, weights_id
from sonotrace.model.network import Network
from sonotrace.model.path import ImagePath

_TOLERANCE = 0.01
_LEAST_HALVED = 1024


def export_network(
    network: Network, preprocessing: Preprocessing, folder: Path, sample: Grey
) -> str:
    """Write the weights and the graph, check them on a scan, and return the model's id.

    Large matrices are stored in half precision, and the network is rounded to match.
    """
    path = ImagePath(network, preprocessing).cpu().eval().requires_grad_(False)
    stored = {
        name: (value.half() if _is_matrix(value) else value).contiguous()
        for name, value in network.state_dict().items()
    }
    network.load_state_dict(stored)
    weights = save(stored)
    (folder / WEIGHTS).write_bytes(weights)

    height, width = sample.shape
    box = Box(width / 4, height / 4, width / 2, height / 3)
    inputs = torch.tensor(sample), torch.tensor(box)
    expected = path(*inputs)
    model = _traced(path, inputs, list(expected))
    _point_at_weights(model.graph, weights)
    optimize(model, input_size_limit=_LEAST_HALVED - 1)
    # The exporter notes each node's source line, with the paths of the machine that trained it.
    for node in model.graph.all_nodes():
        node.metadata_props.clear()
    model_id = model.metadata_props["id"] = weights_id(weights)
    ir.save(model, folder / GRAPH)

    look = Runtime(folder, model_id).look(sample, box)
    for name in expected.keys() & {"logit", "initial", "edited", "ultrasound"}:
        if not np.allclose(getattr(look, name), expected[name], rtol=0, atol=_TOLERANCE):
            raise SonotraceError(
                f"The exported graph's {name} differs from the trained network's. "
                "Choose another encoder."
            )
    return model_id


def _is_matrix(value: torch.Tensor) -> bool:
    return value.is_floating_point() and value.ndim > 1 and value.numel() >= _LEAST_HALVED


def _traced(path: ImagePath, inputs: tuple[torch.Tensor, ...], outputs: list[str]) -> ir.Model:
    for exporter in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(exporter).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            path,
            inputs,
            input_names=["pixels", "drawn"],
            output_names=outputs,
            dynamic_shapes=({0: "height", 1: "width"}, None),
            optimize=False,
            verbose=False,
        )
    assert program is not None
    return program.model


def _point_at_weights(graph: ir.Graph, weights: bytes) -> None:
    """Make the graph read its matrices from the safetensors file, so that they are held once."""
    start = 8 + int.from_bytes(weights[:8], "little")
    for name, entry in json.loads(weights[8:start]).items():
        inline = graph.initializers.get(f"network.{name}")
        if inline is None or entry["dtype"] != "F16":
            continue
        first, last = entry["data_offsets"]
        half, shape = ir.DataType.FLOAT16, ir.Shape(entry["shape"])
        tensor = ir.ExternalTensor(
            WEIGHTS, start + first, last - first, half, shape=shape, name=name
        )
        outside = ir.val(name, half, shape, const_value=tensor)
        cast = ir.node("Cast", [outside], {"to": ir.DataType.FLOAT})
        graph.register_initializer(outside)
        graph.insert_before(graph[0], cast)
        inline.replace_all_uses_with(cast.outputs[0])
        del graph.initializers[f"network.{name}"]
