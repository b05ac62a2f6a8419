"""From the locator's map to separate masses, in operations that a graph can hold."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

# Each round carries a label this many cells, so blobs with a narrower gap are one mass.
_REACH = 2


@dataclass(frozen=True)
class Masses:
    """Blobs of a map. One that does not exist has no evidence.

    Attributes:
        chances: The map with only this blob in it, shape (masses, cells, cells).
        evidence: Its size, with doubtful cells counting for little, shape (masses,).
        confidence: The map's mean over it, shape (masses,).
    """

    chances: Tensor
    evidence: Tensor
    confidence: Tensor

    def boxes(self, windows: Tensor) -> Tensor:
        """Return each blob's box, shape (masses, 4), given the windows that the maps cover.

        Edges fall between cells, so that a slight change of pixels moves a box only slightly.
        """
        peak = self.chances.amax((1, 2), keepdim=True).clamp_min(1e-9)
        inside = (3 * self.chances / peak - 1).clamp(0, 1)
        profiles = torch.stack([inside.amax(1), inside.amax(2)], dim=1)
        cells = profiles.shape[2]
        extent = profiles.sum(2).clamp_min(1e-3)
        centre = (profiles * (torch.arange(cells) + 0.5)).sum(2) / extent
        cell = windows[:, 2:] / cells
        return torch.cat([windows[:, :2] + cell * (centre - extent / 2), cell * extent], dim=1)


def find_masses(chances: Tensor, most: int) -> Masses:
    """Return the `most` most evident blobs of each map, shape (maps, cells, cells), map by map."""
    cells = chances.shape[1]
    chances = chances[:, None]
    marked = (chances >= chances.amax((2, 3), keepdim=True) / 2).float()
    labels = marked * torch.arange(1, cells**2 + 1).view(cells, cells)
    for _ in range(cells * 3 // (4 * _REACH)):
        labels = marked * F.max_pool2d(labels, 2 * _REACH + 1, 1, _REACH)
    # The power favours a small, sure mass over a wide, doubtful shadow.
    weights = (marked * chances.square().square()).flatten(1)
    tally = F.pad(torch.zeros_like(weights), (0, 1)).scatter_add(
        1, labels.flatten(1).long(), weights
    )
    evidence, chosen = tally.topk(most)
    blobs = marked * (labels == chosen[..., None, None])
    confidence = (blobs * chances).sum((2, 3)) / blobs.sum((2, 3)).clamp_min(1)
    alone = chances * F.max_pool2d(blobs, 2 * _REACH + 1, 1, _REACH)
    return Masses(alone.flatten(0, 1), evidence.flatten(), confidence.flatten())
