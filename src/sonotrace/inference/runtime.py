"""The compiled network: one view in, one look out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Grey
from sonotrace.parallel import cores

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Look:
    """What the network made of one view. A part that the model lacks is None.

    Attributes:
        logit: The classifier's output, shape ().
        initial: Concepts before the editor, shape (concepts, levels), padded with zeros.
        edited: Concepts after it, in the same shape.
        outline: The chance that each cell of the view is mass, shape (cells, cells).
    """

    logit: Floats
    initial: Floats | None = None
    edited: Floats | None = None
    outline: Floats | None = None


class Runtime:
    """An ONNX graph, ready to run from any number of threads."""

    def __init__(self, graph: Path, model_id: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = cores()
        # A spinning thread would take its core from the thread that reads the next image.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise SonotraceError(
                f"{graph} is missing or damaged. Restore it, or train again."
            ) from error
        if self._session.get_modelmeta().custom_metadata_map.get("id") != model_id:
            raise SonotraceError(
                f"{graph} belongs to another model. Restore the whole folder, or train again."
            )
        self._names = [output.name for output in self._session.get_outputs()]

    def look(self, view: Grey) -> Look:
        outputs = self._session.run(self._names, {"view": view[None, None].astype(np.float32)})
        return Look(**{name: out[0] for name, out in zip(self._names, outputs, strict=True)})
