"""A trained vision transformer, made narrower without further training.

Each branch of each block keeps the units that matter most on sample views. Its output layer is
then fitted by least squares to what the full block gave, and to the error of the blocks before.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

import torch
from timm.layers import Attention, Mlp
from timm.models.vision_transformer import Block
from torch import Tensor, nn

# As a share of a unit's mean variance. The sample is small, and a plain fit would follow its noise.
_RIDGE = 0.03
# A channel that its branch hardly writes to is not made to carry earlier errors.
_LEAST_SCALE = 0.3
# Each round inverts a matrix, and dropping one unit at a time gained nothing.
_MOST_ROUNDS = 48


@dataclass(frozen=True)
class Stakes:
    """What an error in a branch's output costs.

    Attributes:
        directions: An error `e` costs the squared length of `e @ directions`, shape (width, width).
        tokens: The weight of each token of the sample, shape (views * tokens,), with a sum of 1.
    """

    directions: Tensor
    tokens: Tensor


def plain_blocks(encoder: nn.Module) -> list[Block]:
    """Return an encoder's blocks, or none unless all are of the kind that can be narrowed."""
    blocks = list(getattr(encoder, "blocks", ()))
    plain = (
        (type(block), type(block.attn), type(block.mlp)) == (Block, Attention, Mlp)
        and {type(block.attn.q_norm), type(block.attn.norm), type(block.mlp.norm)} == {nn.Identity}
        and getattr(block.attn, "gate", None) is None
        for block in blocks
    )
    return blocks if all(isinstance(block, Block) for block in blocks) and all(plain) else []


def branches(blocks: list[Block]) -> Iterator[nn.Module]:
    """Yield each block's attention and then its MLP."""
    for block in blocks:
        yield from (block.attn, block.mlp)


@torch.no_grad()
def narrow(
    blocks: list[Block],
    tokens: Tensor,
    stakes: Mapping[nn.Module, Stakes],
    attention_share: float,
    mlp_share: float,
) -> None:
    """Narrow blocks in place, given the first one's input, shape (views, tokens, width)."""
    full = tokens
    for block in blocks:
        for norm, branch, scale, shrink, share in (
            (block.norm1, block.attn, block.ls1, _narrow_attention, attention_share),
            (block.norm2, block.mlp, block.ls2, _narrow_mlp, mlp_share),
        ):
            wanted, normed = branch(norm(full)), norm(tokens)
            if share < 1:
                gain = scale(tokens.new_ones(tokens.shape[2]))
                inverse = gain / (gain.square() + (_LEAST_SCALE * gain.abs().median()).square())
                aim = (wanted + inverse * (full - tokens)).flatten(0, 1)
                shrink(cast("Any", branch), normed, aim, stakes[branch], share)
            full, tokens = full + scale(wanted), tokens + scale(branch(normed))


def take_widths(encoder: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Give an encoder's blocks the widths of a narrowed one's weights, ready to load them."""
    for index, block in enumerate(plain_blocks(encoder)):
        for name in ("attn.qkv", "attn.proj", "mlp.fc1", "mlp.fc2"):
            weight, bias = (weights.get(f"blocks.{index}.{name}.{p}") for p in ("weight", "bias"))
            if weight is not None:
                block.set_submodule(name, _linear(weight, bias))
        _count_channels(cast("Attention", block.attn))


def _narrow_attention(
    attention: Attention, normed: Tensor, aim: Tensor, stakes: Stakes, share: float
) -> None:
    """Keep every head, with the fewer channels that best keep its logits and its output.

    `normed` has shape (views, tokens, width), and `aim` has shape (views * tokens, width).
    """
    heads, kept = attention.num_heads, max(round(share * attention.head_dim), 1)
    qkv, written = attention.qkv, stakes.directions.T @ attention.proj.weight
    attention.set_submodule("proj", nn.Identity())
    queries, keys, _ = qkv(normed).unflatten(2, (3, heads, -1)).unbind(2)
    mixed = attention(normed).unflatten(2, (heads, -1))
    # What all of a view's keys share does not reach the softmax.
    keys = _root_moment(keys - keys.mean(1, keepdim=True), stakes.tokens.mean())
    queries = _root_moment(queries, stakes.tokens)
    mixed = _root_moment(mixed - mixed.mean((0, 1)), stakes.tokens)

    left, strength, right = torch.linalg.svd(queries @ keys)
    even = strength[:, :kept, None].rsqrt()
    written = written.double().unflatten(1, (heads, -1)).transpose(0, 1)
    leading = torch.linalg.svd(written @ mixed, full_matrices=False).U[..., :kept]
    values = torch.linalg.qr(written.mT @ leading).Q.mT
    to_fewer = torch.block_diag(
        *(even * right[:, :kept] @ keys), *(even * left.mT[:, :kept] @ queries), *values
    ).float()
    attention.qkv = _linear(
        to_fewer @ qkv.weight, None if qkv.bias is None else to_fewer @ qkv.bias
    )
    _count_channels(attention)
    attention.proj = _refit(attention(normed).flatten(0, 1), aim, stakes, heads * kept)[1]


def _narrow_mlp(mlp: Mlp, normed: Tensor, aim: Tensor, stakes: Stakes, share: float) -> None:
    hidden, first = mlp.act(mlp.fc1(normed)).flatten(0, 1), mlp.fc1
    units = max(round(share * hidden.shape[1]), 1)
    kept, mlp.fc2 = _refit(hidden, aim, stakes, units, mlp.fc2.weight.T)
    mlp.fc1 = _linear(first.weight[kept], None if first.bias is None else first.bias[kept])


def _refit(
    units: Tensor, aim: Tensor, stakes: Stakes, most: int, prior: Tensor | float = 0
) -> tuple[Tensor, nn.Linear]:
    """Return which units to keep, and a ridge regression on them that leans towards `prior`.

    `units` has shape (rows, units), `aim` (rows, width) and `prior` (units, width). Units go a few
    at a time: those whose loss the rest can best make up for (Optimal Brain Surgeon, Hassibi and
    Stork 1992).
    """
    centre, offset, root = stakes.tokens @ units, stakes.tokens @ aim, stakes.tokens.sqrt()[:, None]
    units = (units - centre).mul_(root)
    moment, cross = units.T @ units, units.T @ ((aim - offset) * root)
    ridge = _RIDGE * moment.diagonal().mean() + 1e-12
    moment.diagonal().add_(ridge)
    cross += ridge * prior
    kept = torch.arange(len(moment), device=moment.device)
    while True:
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(moment[kept][:, kept]))
        weight = inverse @ cross[kept]
        if not (spare := len(kept) - most):
            return kept, _linear(weight.T, offset - centre[kept] @ weight)
        cost = (weight @ stakes.directions).square().sum(1) / inverse.diagonal()
        dropped = min(spare, max(spare // 4, math.ceil(len(moment) / _MOST_ROUNDS)))
        kept = kept[cost.topk(len(kept) - dropped).indices]


def _root_moment(vectors: Tensor, weights: Tensor) -> Tensor:
    """Take shape (views, tokens, heads, channels). Return the root of each head's second moment."""
    each = (vectors.flatten(0, 1) * weights.sqrt().view(-1, 1, 1)).transpose(0, 1)
    powers, axes = torch.linalg.eigh((each.mT @ each).double())
    root: Tensor = axes * powers.clamp_min(1e-9).sqrt()[:, None] @ axes.mT
    return root


def _count_channels(attention: Attention) -> None:
    """Tell the layer its new width. Its logits keep the scale of the old one."""
    attention.attn_dim = attention.qkv.out_features // 3
    attention.head_dim = attention.attn_dim // attention.num_heads
    # The fused kernel would take its scale from the new width.
    attention.fused_attn = False  # type: ignore[misc]


def _linear(weight: Tensor, bias: Tensor | None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], len(weight), bias=bias is not None, device="meta")
    layer.weight = nn.Parameter(weight.float().contiguous())
    if bias is not None:
        layer.bias = nn.Parameter(bias.float())
    return layer
