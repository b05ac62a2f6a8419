"""`imaging.view`, as a graph can hold it. A box is x, y, width and height, shape (boxes, 4)."""

import torch
from torch import Tensor

from sonotrace.imaging.view import LEAST_CLOSE_SHARE, MOST_STRETCH


def size_of(pixels: Tensor) -> Tensor:
    """Return width and height, shape (2,)."""
    return torch.stack(
        [torch.ones(length, device=pixels.device).sum() for length in pixels.shape[::-1]]
    )


def whole_window(size: Tensor) -> Tensor:
    """Return the window for a look at everything, shape (1, 4)."""
    sides = size.maximum(size.amax(0) / MOST_STRETCH)
    return torch.cat([(size - sides) / 2, sides])[None]


def zoom_windows(masses: Tensor, zoom: float, size: Tensor) -> Tensor:
    """Return the square for a close look at each mass."""
    corners, sides = masses[:, :2], masses[:, 2:]
    side = (zoom * sides.amax(1, keepdim=True)).maximum(LEAST_CLOSE_SHARE * size.amax(0))
    return torch.cat([corners + (sides - side) / 2, side, side], dim=1)


def views(pixels: Tensor, windows: Tensor, side: int) -> Tensor:
    """Resample each window of `pixels`, shape (height, width), to shape (boxes, 1, side, side)."""
    down = _weights(windows[:, 1], windows[:, 3], pixels.shape[0], side)
    across = _weights(windows[:, 0], windows[:, 2], pixels.shape[1], side)
    return (down @ pixels @ across.transpose(1, 2))[:, None]


def _weights(start: Tensor, extent: Tensor, length: int, side: int) -> Tensor:
    """Return a triangle filter for one axis, shape (boxes, side, length). Outside is black."""
    step = (extent / side)[:, None, None]
    centres = start[:, None, None] + step * (torch.arange(side)[:, None] + 0.5)
    reach = step.clamp_min(1)
    weights = (reach - (torch.arange(length) + 0.5 - centres).abs()).relu()
    inside = (0.5 + centres.minimum(length - centres) / reach).clamp(0, 1)
    return weights * (inside / weights.sum(2, keepdim=True).clamp_min(1e-6))
