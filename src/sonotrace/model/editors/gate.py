"""The Gate editor."""

from torch import Tensor, nn

from sonotrace.model.concepts import ConceptSpace
from sonotrace.model.editors.mlp import MlpEditor
from sonotrace.model.encoder import Features


class GateEditor(nn.Module):
    """A learned gate per concept scales a proposed correction."""

    def __init__(self, width: int, space: ConceptSpace) -> None:
        super().__init__()
        self.propose = MlpEditor(width, space)
        self.from_image = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, space.concepts))
        self.from_concepts = nn.Linear(space.concepts * space.levels, space.concepts)

    def forward(self, features: Features, initial: Tensor) -> Tensor:
        gates: Tensor = self.from_image(features.summary) + self.from_concepts(initial.flatten(1))
        proposal: Tensor = self.propose(features, initial)
        return gates.sigmoid()[..., None] * proposal
