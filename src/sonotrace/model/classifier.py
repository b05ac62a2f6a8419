"""`h`: one monotone term per concept."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sonotrace.model.concepts import ConceptSpace

# Adam moves a parameter by about one learning rate a step, and these few must travel furthest.
_PACE = 4


class Classifier(nn.Module):
    """Takes edited concepts and nothing else. No weight can be negative."""

    def __init__(self, space: ConceptSpace) -> None:
        super().__init__()
        self.space = space
        self.strength = nn.Parameter(torch.full((space.concepts,), 2 / _PACE))
        self.bias = nn.Parameter(torch.zeros(()))

    @property
    def weights(self) -> Tensor:
        """Shape (concepts,)."""
        return F.softplus(_PACE * self.strength)

    def forward(self, concepts: Tensor) -> Tensor:
        """Return logits, shape (batch,)."""
        terms = self.weights * (self.space.scores(concepts) - 0.5)
        return terms.sum(-1) + _PACE * self.bias
