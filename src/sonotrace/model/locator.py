"""The head that draws the mass's outline."""

import math

import torch
from torch import Tensor, nn

from sonotrace.model.encoder import Features


class Locator(nn.Module):
    """Each cell of the grid decides a square of finer cells."""

    FINER = 7

    def __init__(self, width: int) -> None:
        super().__init__()
        self.draw = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 256), nn.GELU(), nn.Linear(256, self.FINER**2)
        )

    def forward(self, features: Features) -> Tensor:
        """Return logits, shape (batch, cells, cells)."""
        across = math.isqrt(features.grid.shape[1])
        fine = self.draw(features.grid).transpose(1, 2).unflatten(2, (across, across))
        return torch.pixel_shuffle(fine, self.FINER)[:, 0]
