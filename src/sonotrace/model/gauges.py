"""What a ruler would say of the outline that the network drew.

An encoder learns proportions and contrasts slowly, and would rather guess them from the diagnosis.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

GAUGES = 4
# A region of only a few cells is drawn towards the view's mean brightness.
_PRIOR_CELLS = 5
_DARKEST = 0.03


def gauge(views: Tensor, outline: Tensor) -> Tensor:
    """Return tallness, shadow, echo and fullness, shape (batch, `GAUGES`), each from -3 to 3.

    Args:
        views: Shape (batch, 1, side, side), from 0 to 255.
        outline: The chance that each cell is mass, shape (batch, cells, cells).
    """
    cells = outline.shape[-1]
    grey = F.interpolate(views, (cells, cells), mode="bilinear")[:, 0]
    # Beyond the scan whole rows or columns are black. A shadow is not.
    scan = grey.amax(1, keepdim=True).clamp(0, 1) * grey.amax(2, keepdim=True).clamp(0, 1)

    def brightness(region: Tensor) -> Tensor:
        total = (grey * region).sum((1, 2)) + _PRIOR_CELLS * grey.mean((1, 2))
        return (total / (region.sum((1, 2)) + _PRIOR_CELLS) / 255 + _DARKEST).log()

    rows, columns = outline.amax(2), outline.amax(1)
    reached = (rows[:, None] * outline.new_ones(cells, cells).tril()).amax(2)
    deep, beneath = (reached - rows)[..., None] * scan, columns[:, None]
    core, ring = 1 - _grown(1 - outline, 2), (_grown(outline, 5) - outline) * scan
    height, width = rows.sum(1) + 1, columns.sum(1) + 1
    # Each is centred on a usual mass, and scaled to about its spread.
    readings = [
        3 * ((height / width).log() + 0.4),
        3 * (brightness(deep * (1 - beneath)) - brightness(deep * beneath)),
        3 * (brightness(core) - brightness(ring) + 0.6),
        10 * (outline.sum((1, 2)) / (height * width) - 0.7),
    ]
    return torch.stack(readings, dim=1).clamp(-3, 3)


def _grown(chances: Tensor, reach: int) -> Tensor:
    return F.max_pool2d(chances[:, None], 2 * reach + 1, 1, reach)[:, 0]
