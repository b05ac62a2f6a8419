"""What the loss needs of each branch of a trained encoder, which guides its narrowing."""

import math
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace

import torch
from torch import Tensor, nn

from sonotrace.model.narrowing import Stakes, branches, narrow, plain_blocks
from sonotrace.model.network import Network
from sonotrace.progress import log
from sonotrace.training.batches import Course
from sonotrace.training.objective import total_loss

# Of larger views there are fewer, with as many pixels in all, since they are held at once.
_VIEWS, _SIDE = 256, 126
# Every direction and every token counts for something, whatever the sample's gradients say.
_LEAST_DIRECTION = 0.1
_LEAST_TOKEN = 1


def narrow_encoder(network: Network, course: Course) -> None:
    """Narrow a vision transformer as the recipe says, on views like those that it learned from."""
    recipe, blocks = course.recipe, plain_blocks(network.encoder.backbone)
    if not blocks or recipe.attention_share == recipe.mlp_share == 1:
        return
    log.info("Narrowing the encoder.")
    views = _VIEWS * min(_SIDE / recipe.side, 1) ** 2
    steps = math.ceil(views / (recipe.batch + recipe.wide_batch))
    course = replace(course, recipe=recipe.model_copy(update={"least_steps": steps}))
    device = next(network.eval().parameters()).device
    tokens: list[Tensor] = []
    outputs: dict[nn.Module, Tensor] = {}
    moments: dict[nn.Module, list[Tensor]] = defaultdict(list)
    lengths: dict[nn.Module, list[Tensor]] = defaultdict(list)
    with ExitStack() as hooks:
        hooks.enter_context(
            blocks[0].register_forward_pre_hook(lambda _, given: tokens.append(given[0].detach()))
        )
        for branch in branches(blocks):
            hooks.enter_context(
                branch.register_forward_hook(lambda part, _, made: outputs.update({part: made}))
            )
        for step in range(steps):
            batch = course.batch(step, device)
            loss = total_loss(network, network.encoder(batch.all_views), batch, recipe.losses)
            gradients = torch.autograd.grad(loss, list(outputs.values()))
            for branch, gradient in zip(outputs, gradients, strict=True):
                rows = gradient.flatten(0, 1)
                moments[branch].append(rows.T @ rows)
                lengths[branch].append(rows.norm(dim=1))
    stakes = {part: _stakes(moments[part], lengths[part]) for part in outputs}
    narrow(blocks, torch.cat(tokens), stakes, recipe.attention_share, recipe.mlp_share)


def _stakes(moments: list[Tensor], lengths: list[Tensor]) -> Stakes:
    moment, length = torch.stack(moments).sum(0), torch.cat(lengths)
    moment.diagonal().add_(_LEAST_DIRECTION * moment.diagonal().mean() + 1e-30)
    weight = length + _LEAST_TOKEN * length.mean() + 1e-30
    return Stakes(torch.linalg.cholesky(moment / moment.diagonal().mean()), weight / weight.sum())
