"""`h`: one monotone term per concept."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sonotrace.lexicon import CONCEPTS, Importance
from sonotrace.model.concepts import ConceptSpace
from sonotrace.model.method import Setting

# Adam moves a parameter by about one learning rate a step, and these few must travel furthest.
_PACE = 12


class Classifier(nn.Module):
    """Takes edited concepts and nothing else. No weight can be negative.

    Left alone, the diagnosis would turn every concept into a copy of itself. So beyond the key
    concepts only the share `Setting.sway` of its gradient gets through.
    """

    sways: Tensor

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.space = space = ConceptSpace(setting.concepts)
        keys = [CONCEPTS[one.name].importance is Importance.KEY for one in setting.concepts]
        sways = torch.tensor([1.0 if key else setting.sway for key in keys])
        self.register_buffer("sways", sways, persistent=False)
        self.strength = nn.Parameter(torch.full((space.concepts,), 2 / _PACE))
        self.bias = nn.Parameter(torch.zeros(()))

    @property
    def weights(self) -> Tensor:
        """Shape (concepts,)."""
        return F.softplus(_PACE * self.strength)

    def forward(self, concepts: Tensor) -> Tensor:
        """Return logits, shape (batch,)."""
        scores = self.space.scores(concepts)
        if self.training:
            scores = scores.detach().lerp(scores, self.sways)
        return (self.weights * (scores - 0.5)).sum(-1) + _PACE * self.bias
