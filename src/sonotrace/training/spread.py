"""One batch over several processes, with the gradient that a single process would get.

Losses are means over whichever elements have a target, so the mean of the processes' own losses
is not the batch's. Instead each process encodes its part of the views, which is nearly all the
work, and all of them take the loss of the whole batch from the gathered features.
"""

from contextlib import nullcontext
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from sonotrace.model.encoder import Encoder, Features
from sonotrace.model.network import Network
from sonotrace.training.team import team


def spread(network: Network) -> Network:
    """Return a network with the very same parameters, whose encoder's work is shared out."""
    kept: dict[int, Any] = {id(part): part for part in network.children()}
    return deepcopy(network, kept | {id(network.encoder): _SpreadEncoder(network.encoder)})


class _SpreadEncoder(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.normalises = any(isinstance(part, nn.BatchNorm2d) for part in encoder.modules())

    def forward(self, views: Tensor) -> Features:
        total, part = len(views), views[team().part(len(views))]
        with _BatchStatistics(total) if self.normalises else nullcontext():
            # A process with no view of its own must still take part in every exchange.
            own = self.encoder(part if len(part) else views[:1])
        layers = tuple(_gathered(layer, total) for layer in own.layers)
        return Features(_gathered(own.summary, total), _gathered(own.grid, total), layers)


def _gathered(own: Tensor, total: int) -> Tensor:
    """Return every process's rows in order, shape (total, ...)."""
    part = team().part(total)
    before, after = (own.new_zeros(n, *own.shape[1:]) for n in (part.start, total - part.stop))
    rows: Tensor = _Sum.apply(torch.cat([before, own[: part.stop - part.start], after]))
    return rows


class _Sum(torch.autograd.Function):
    """A sum over the processes, whose gradient is one too. DistributedDataParallel then divides."""

    @staticmethod
    def forward(ctx: Any, own: Tensor) -> Tensor:
        total = own.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return _Sum.forward(ctx, gradient)


class _BatchStatistics(TorchFunctionMode):
    """Batch normalisation over all the processes' views. SyncBatchNorm does it only on GPUs."""

    def __init__(self, total: int) -> None:
        super().__init__()
        self.total = total

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not F.batch_norm or not kwargs["training"]:
            return func(*args, **(kwargs or {}))
        own, running_mean, running_variance = args
        cells = own.float().reshape(*own.shape[:2], -1)
        each = torch.stack(torch.var_mean(cells, 2, correction=0), dim=1)
        variances, means = _gathered(each, self.total).unbind(1)
        mean, variance = means.mean(0), variances.mean(0) + means.var(0, correction=0)
        if running_mean is not None:
            number = self.total * cells.shape[2]
            running_mean.lerp_(mean.detach(), kwargs["momentum"])
            running_variance.lerp_(variance.detach() * number / (number - 1), kwargs["momentum"])
        cells = (cells - mean[:, None]) * (variance[:, None] + kwargs["eps"]).rsqrt()
        if kwargs["weight"] is not None:
            cells = cells * kwargs["weight"][:, None] + kwargs["bias"][:, None]
        return cells.reshape(own.shape).to(own.dtype)
