"""From the one PyTorch definition to the graph that predicts."""

import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Grey
from sonotrace.inference.runtime import Runtime
from sonotrace.model.network import Network

_TOLERANCE = 0.01


class _Graph(nn.Module):
    """The network, with the fields of a `Look` as its outputs."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, view: Tensor) -> dict[str, Tensor]:
        output = self.network(view)
        fields = {"logit": output.logit}
        if output.explanation is not None:
            fields |= {"initial": output.explanation.initial, "edited": output.explanation.edited}
        if output.outline is not None:
            fields["outline"] = output.outline.sigmoid()
        return fields


def export_graph(network: Network, path: Path, model_id: str, sample: Grey) -> None:
    """Write the ONNX graph, and check it against the network on a view, shape (side, side)."""
    graph = _Graph(network).cpu().eval()
    view = torch.tensor(sample, dtype=torch.float32)[None, None]
    with torch.no_grad():
        expected = graph(view)
    for exporter in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(exporter).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph, (view,), input_names=["view"], output_names=list(expected), verbose=False
        )
    assert program is not None
    # The exporter notes each node's source line, with the paths of the machine that trained it.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.model.metadata_props["id"] = model_id
    program.save(path, external_data=False)
    look = Runtime(path, model_id).look(sample)
    for name, values in expected.items():
        if not np.allclose(getattr(look, name), values[0].numpy(), rtol=0, atol=_TOLERANCE):
            raise SonotraceError(
                f"The exported graph's {name} differs from the trained network's. "
                "Choose another encoder."
            )
