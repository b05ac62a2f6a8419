"""The MLP editor."""

import torch
from torch import Tensor, nn

from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features

_HIDDEN = 128


class MlpEditor(nn.Module):
    """One network on `[z, c0]`."""

    def __init__(self, width: int, space: ConceptSpace) -> None:
        super().__init__()
        size = space.concepts * space.levels
        self.norm = nn.LayerNorm(width)
        self.network = nn.Sequential(
            nn.Linear(width + size, _HIDDEN), nn.GELU(), silent_linear(_HIDDEN, size)
        )

    def forward(self, features: Features, initial: Tensor) -> Tensor:
        both = torch.cat([self.norm(features.summary), initial.flatten(1)], dim=1)
        correction: Tensor = self.network(both)
        return correction.view_as(initial)
