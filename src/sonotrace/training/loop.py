"""The one training loop."""

import math
import time
from pathlib import Path

import torch
from timm.optim import param_groups_layer_decay, param_groups_weight_decay
from torch.optim import AdamW

from sonotrace.errors import SonotraceError
from sonotrace.model.network import Network
from sonotrace.progress import log, track
from sonotrace.training.batches import Course
from sonotrace.training.checkpoint import restore_checkpoint, save_checkpoint
from sonotrace.training.objective import total_loss
from sonotrace.training.recipe import Recipe

SECONDS_BETWEEN_CHECKPOINTS = 30
_WARM_UP = 0.1


def run_course(network: Network, course: Course, checkpoint: Path) -> None:
    """Train to the end of a fixed schedule, from `checkpoint` if there is one."""
    device, bf16 = _hardware()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = _optimiser(network, course.recipe)
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    start = restore_checkpoint(checkpoint, network, optimiser) if checkpoint.exists() else 0
    if start:
        log.info("Continuing from step %d, saved in %s.", start, checkpoint)
    log.info(
        "Training for %d steps on %s, in %s.", course.steps, device, "bf16" if bf16 else "fp32"
    )
    saved = time.monotonic()
    for step in track(range(start, course.steps), "Training", course.steps - start):
        for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = peak * _pace((step + 0.5) / course.steps)
        batch = course.batch(step, device)
        output = network(batch.views, batch.wide, bf16=bf16)
        loss = total_loss(network, output, batch, course.recipe.losses)
        if not loss.isfinite():
            raise SonotraceError("Training diverged. Lower the recipe's learning rates.")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
            save_checkpoint(checkpoint, network, optimiser, step + 1)
            saved = time.monotonic()


def _hardware() -> tuple[torch.device, bool]:
    """Return the device, and whether it has bf16. Emulated bf16 is slower than fp32."""
    if torch.cuda.is_available():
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
