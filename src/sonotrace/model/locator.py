"""The heads that find and outline a mass."""

import math

import torch
from torch import Tensor, nn

from sonotrace.model.encoder import Features

_FINER = 7
_CHANNELS = 96


class Outliner(nn.Module):
    """Each cell of the grid, with its neighbours, decides a square of finer cells."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _CHANNELS))
        self.mix = nn.Sequential(nn.GELU(), nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=1))
        fine = nn.Conv2d(128, _FINER**2, 1)
        self.draw = nn.Sequential(
            nn.GELU(), nn.Conv2d(_CHANNELS, 128, 3, padding=1), nn.GELU(), fine
        )
        assert fine.bias is not None
        nn.init.constant_(fine.bias, -2)

    def forward(self, features: Features) -> Tensor:
        """Return logits, shape (batch, cells, cells)."""
        across = math.isqrt(features.grid.shape[1])
        grid = self.narrow(features.grid).transpose(1, 2).unflatten(2, (across, across))
        return torch.pixel_shuffle(self.draw(grid + self.mix(grid)), _FINER)[:, 0]


class Locator(nn.Module):
    """An outliner for each kind of view, and a head that tells ultrasound from other pictures."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.wide = Outliner(width)
        self.close = Outliner(width)
        recognise = nn.Linear(width, 1)
        self.recognise = nn.Sequential(nn.LayerNorm(width), recognise)
        # Until it has learned otherwise, it refuses nothing.
        nn.init.zeros_(recognise.weight)
        nn.init.constant_(recognise.bias, 2)
