"""The Attention editor."""

import torch
from torch import Tensor, nn

from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features

_TOKEN = 64


class AttentionEditor(nn.Module):
    """One token per concept attends to the other concepts and to the image's features."""

    def __init__(self, width: int, space: ConceptSpace) -> None:
        super().__init__()
        self.level_tokens = nn.Parameter(torch.randn(space.concepts, space.levels, _TOKEN))
        self.image_tokens = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _TOKEN))
        self.attend = nn.TransformerDecoderLayer(
            _TOKEN, nhead=4, dim_feedforward=2 * _TOKEN, activation="gelu", batch_first=True
        )
        self.correction = silent_linear(_TOKEN, space.levels)

    def forward(self, features: Features, initial: Tensor) -> Tensor:
        concepts = (initial[..., None] * self.level_tokens).sum(2)
        image = self.image_tokens(torch.cat([features.summary[:, None], features.grid], dim=1))
        correction: Tensor = self.correction(self.attend(concepts, image))
        return correction
