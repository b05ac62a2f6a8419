"""The compiled path of an image: a pane's pixels in, one look out."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, Grey
from sonotrace.inference.card import GRAPH, WEIGHTS

Floats = NDArray[np.float32]

LEAST_ULTRASOUND = 0.5


@dataclass(frozen=True)
class Look:
    """What the network made of the most suspicious mass. The defaults are for parts it lacks.

    Attributes:
        logit: The classifier's output.
        initial: Concepts before the editor, shape (concepts, levels), padded with zeros.
        edited: Concepts after it, in the same shape.
        ultrasound: The chance that the pixels are an ultrasound image.
        masses: How many masses it was chosen from.
        confidence: How clearly this one was seen, from 0 to 1. The card says what is enough.
        box: Its x, y, width and height.
        window: The same for the close view of it.
        outline: The chance that each cell of that view is this mass, shape (cells, cells).
    """

    logit: float
    initial: Floats | None = None
    edited: Floats | None = None
    ultrasound: float = 1
    masses: int = 1
    confidence: float = 1
    box: Floats | None = None
    window: Floats | None = None
    outline: Floats | None = None


def weights_id(weights: bytes) -> str:
    """Return the id of the model that has these weights."""
    return hashlib.sha256(weights).hexdigest()[:16]


def session_options() -> onnxruntime.SessionOptions:
    """Return the settings under which every graph runs."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Operations this small gain little from being split. Files and frames share the cores instead.
    options.intra_op_num_threads = 1
    return options


class Runtime:
    """A model folder's graph and weights, ready to run from any number of threads."""

    def __init__(self, folder: Path, model_id: str) -> None:
        options = session_options()
        weights = (folder / WEIGHTS).read_bytes() if (folder / WEIGHTS).is_file() else b""
        if weights_id(weights) != model_id:
            raise SonotraceError(
                f"{folder / WEIGHTS} is missing, damaged or another model's. "
                "Restore the whole folder, or train again."
            )
        options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
        graph = folder / GRAPH
        try:
            self._session = onnxruntime.InferenceSession(
                graph.read_bytes(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise SonotraceError(
                f"{graph} is missing or damaged. Restore it, or train again."
            ) from error
        if self._session.get_modelmeta().custom_metadata_map.get("id") != model_id:
            raise SonotraceError(
                f"{graph} belongs to another model. Restore the whole folder, or train again."
            )
        self._names = [output.name for output in self._session.get_outputs()]

    def look(self, pixels: Grey, drawn: Box | None = None) -> Look:
        """Find and describe the masses in a pane, or describe the one in a reader's box."""
        box = np.array(drawn or (0, 0, 0, 0), np.float32)
        outputs = self._session.run(self._names, {"pixels": pixels, "drawn": box})
        fields = zip(self._names, outputs, strict=True)
        return Look(**{name: value if value.ndim else value.item() for name, value in fields})
