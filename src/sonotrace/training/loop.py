"""The one training loop."""

import math
import time
from pathlib import Path

import torch
from timm.optim import param_groups_layer_decay, param_groups_weight_decay
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim import AdamW

from sonotrace.errors import SonotraceError
from sonotrace.model.network import Network
from sonotrace.progress import log, track
from sonotrace.training.batches import Batch, Course
from sonotrace.training.checkpoint import restore_checkpoint, save_checkpoint
from sonotrace.training.objective import total_loss
from sonotrace.training.recipe import LossWeights, Recipe
from sonotrace.training.spread import spread
from sonotrace.training.team import team, uses_gpu

SECONDS_BETWEEN_CHECKPOINTS = 30
_WARM_UP = 0.1


def run_course(network: Network, course: Course, checkpoint: Path) -> None:
    """Train to the end of a fixed schedule, from `checkpoint` if there is one."""
    device, bf16 = hardware()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = _optimiser(network, course.recipe)
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    start = restore_checkpoint(checkpoint, network, optimiser)
    if start:
        log.info("Continuing from step %d, saved in %s.", start, checkpoint)
    log.info(
        "Training for %d steps on %s, in %s.", course.steps, device, "bf16" if bf16 else "fp32"
    )
    loss_of: nn.Module = _Loss(network, course.recipe.losses, bf16)
    if team().size > 1:
        log.info("Each batch is shared between %d processes.", team().size)
        # A static graph may have parameters that no step uses, as some recipes do.
        loss_of = DistributedDataParallel(
            _Loss(spread(network), course.recipe.losses, bf16), static_graph=True
        )
    saved = time.monotonic()
    for step in track(range(start, course.steps), "Training", course.steps - start):
        for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = peak * _pace((step + 0.5) / course.steps)
        loss = loss_of(course.batch(step, device))
        if not loss.isfinite():
            raise SonotraceError("Training diverged. Lower the recipe's learning rates.")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if team().writes and time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
            save_checkpoint(checkpoint, network, optimiser, step + 1)
            saved = time.monotonic()


class _Loss(nn.Module):
    """A module, because DistributedDataParallel must see every use of a parameter."""

    def __init__(self, network: Network, weights: LossWeights, bf16: bool) -> None:
        super().__init__()
        self.network, self.weights, self.bf16 = network, weights, bf16

    def forward(self, batch: Batch) -> Tensor:
        views = batch.all_views
        # The heads stay in full precision: bf16 cannot hold a small change to a probability.
        with torch.autocast(views.device.type, torch.bfloat16, enabled=self.bf16):
            features = self.network.encoder(views)
        return total_loss(self.network, features, batch, self.weights)


def hardware() -> tuple[torch.device, bool]:
    """Return the device, and whether it has bf16. Emulated bf16 is slower than fp32."""
    if uses_gpu():
        torch.backends.cudnn.deterministic = True
        return torch.device("cuda"), torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.device("cpu"), torch.cpu._is_avx512_bf16_supported()


def _optimiser(network: Network, recipe: Recipe) -> AdamW:
    encoder = param_groups_layer_decay(
        network.encoder.backbone, recipe.weight_decay, layer_decay=recipe.layer_decay
    )
    groups = [group | {"lr": recipe.encoder_rate * group["lr_scale"]} for group in encoder]
    for head in network.children():
        if head is not network.encoder:
            groups += param_groups_weight_decay(head, recipe.weight_decay)
    return AdamW(groups, lr=recipe.head_rate, fused=True)


def _pace(progress: float) -> float:
    """One cycle: a linear rise, then a cosine fall to zero."""
    if progress < _WARM_UP:
        return progress / _WARM_UP
    return (1 + math.cos(math.pi * (progress - _WARM_UP) / (1 - _WARM_UP))) / 2
