from copy import deepcopy

import pytest
import timm
import torch
from timm.models.vision_transformer import Block
from torch import nn

from sonotrace.model.narrowing import Stakes, branches, narrow, plain_blocks, take_widths

WIDTH, VIEWS, TOKENS = 32, 64, 10


@pytest.fixture
def encoder():
    torch.manual_seed(0)
    encoder = nn.Module()
    blocks = (Block(WIDTH, 2, qkv_bias=True, init_values=0.5) for _ in range(3))
    encoder.blocks = nn.Sequential(*blocks).requires_grad_(False)
    for block in encoder.blocks:
        block.attn.qkv.weight *= 3
    return encoder


def narrowed(encoder, shares, directions=None, fused=False):
    encoder, tokens = deepcopy(encoder), VIEWS * TOKENS
    blocks = plain_blocks(encoder)
    for block in blocks:
        block.attn.fused_attn = fused
    directions = torch.eye(WIDTH) if directions is None else directions
    stakes = dict.fromkeys(branches(blocks), Stakes(directions, torch.ones(tokens) / tokens))
    narrow(blocks, torch.randn(VIEWS, TOKENS, WIDTH), stakes, *shares)
    return encoder


@torch.no_grad()
def error(encoder, other, channels=slice(None)):
    """On new tokens, as a share of what the blocks add to them."""
    tokens = torch.randn(VIEWS, TOKENS, WIDTH)
    right, got = (one.blocks(tokens).sub(tokens)[..., channels] for one in (encoder, other))
    return float((got - right).square().mean() / right.var((0, 1)).mean())


def test_units_that_repeat_others_go_at_little_cost(encoder):
    for block in encoder.blocks:
        for values in block.mlp.fc1.parameters():
            values[1::2] = values[::2]
    half = narrowed(encoder, (1, 1 / 2))
    assert [block.mlp.fc1.out_features for block in half.blocks] == [64] * 3
    assert error(encoder, half) < 0.005
    assert error(encoder, narrowed(encoder, (1, 1 / 4))) > 0.01


@pytest.mark.parametrize("fused", [False, True])
def test_heads_that_use_half_their_channels_lose_the_rest_at_no_cost(encoder, fused):
    for block in encoder.blocks:
        plane = torch.linalg.qr(torch.randn(6, 16, 8)).Q
        for values in block.attn.qkv.parameters():
            values.copy_(torch.block_diag(*(plane @ plane.mT)) @ values * 1.5)
    half = narrowed(encoder, (1 / 2, 1), fused=fused)
    assert [block.attn.qkv.out_features for block in half.blocks] == [48] * 3
    assert error(encoder, half) < 0.005
    assert error(encoder, narrowed(encoder, (1 / 4, 1), fused=fused)) > 0.02


def test_what_is_at_stake_is_kept_best(encoder):
    del encoder.blocks[1:]
    written = encoder.blocks[0].mlp.fc2.weight
    written[:2, 32:] = written[2:, :32] = 0
    first = torch.diag(torch.where(torch.arange(WIDTH) < 2, 1, 0.01))
    careful, even = (narrowed(encoder, (1, 1 / 4), stakes) for stakes in (first, None))
    assert error(encoder, careful, slice(2)) < 0.3 * error(encoder, even, slice(2))


@pytest.mark.parametrize("fused", [False, True])
def test_narrowed_weights_load_into_a_new_encoder(encoder, fused):
    narrow_one = narrowed(encoder, (1 / 2, 1 / 3))
    for block in encoder.blocks:
        block.attn.fused_attn = fused
    take_widths(encoder, narrow_one.state_dict())
    encoder.load_state_dict(narrow_one.state_dict())
    assert error(narrow_one, encoder) < 1e-9


@pytest.mark.parametrize(
    ("name", "options", "blocks"),
    [
        ("test_vit", {}, 6),
        ("test_vit", {"qk_norm": True}, 0),
        ("test_vit", {"mlp_layer": timm.layers.SwiGLUPacked}, 0),
        ("test_efficientnet", {}, 0),
        ("test_resnet", {}, 0),
    ],
)
def test_only_plain_transformers_are_narrowed(name, options, blocks):
    assert len(plain_blocks(timm.create_model(name, **options))) == blocks
