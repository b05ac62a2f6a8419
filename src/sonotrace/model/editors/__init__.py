"""`E`: each editor maps features and initial concepts to a correction of the same shape."""

from collections.abc import Callable

from torch import nn

from sonotrace.model.concepts import ConceptSpace
from sonotrace.model.editors.attention import AttentionEditor
from sonotrace.model.editors.gate import GateEditor
from sonotrace.model.editors.mlp import MlpEditor

EDITORS: dict[str, Callable[[int, ConceptSpace], nn.Module]] = {
    "attention": AttentionEditor,
    "mlp": MlpEditor,
    "gate": GateEditor,
}
