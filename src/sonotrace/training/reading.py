"""A network's features of views, outside training."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from sonotrace.imaging import Grey
from sonotrace.model.encoder import Features
from sonotrace.model.network import Network

_BATCH = 32


@torch.no_grad()
def read_views(network: Network, views: Sequence[Grey]) -> Iterator[Features]:
    """Yield the features of close or whole views, a batch at a time, in full precision."""
    device = next(network.eval().parameters()).device
    for start in range(0, len(views), _BATCH):
        pixels = torch.from_numpy(np.stack(views[start : start + _BATCH]))
        yield network.encoder(pixels[:, None].to(device, torch.float32))
