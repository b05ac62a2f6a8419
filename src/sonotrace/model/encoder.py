"""`f`: any timm model, turned into one summary vector and a grid of local features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import timm
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from sonotrace.errors import SonotraceError


@dataclass(frozen=True)
class Features:
    """`z`.

    Attributes:
        summary: Shape (batch, width).
        grid: Shape (batch, cells, width): a square, row by row.
        layers: The mean over each layer's grid, shape (batch, its width), if they were asked for.
    """

    summary: Tensor
    grid: Tensor
    layers: tuple[Tensor, ...] = ()

    def __getitem__(self, rows: slice) -> Features:
        layers = tuple(layer[rows] for layer in self.layers)
        return Features(self.summary[rows], self.grid[rows], layers)


class Encoder(nn.Module):
    """Takes views, shape (batch, 1, side, side), on any scale of brightness."""

    def __init__(
        self,
        name: str,
        side: int,
        options: Mapping[str, object],
        weights: Path | bool,
        *,
        layered: bool = False,
        depth: float = 1,
    ) -> None:
        """Build a timm model with weights from a file, from the hub (True) or none (False).

        A vision transformer keeps the share `depth` of its blocks. Other models are used whole.
        """
        super().__init__()
        self.backbone = _backbone(name, side, options, weights)
        if isinstance(self.backbone, VisionTransformer):
            kept = max(round(depth * len(self.backbone.blocks)), 1)
            self.backbone.prune_intermediate_layers([kept - 1])
        self.layered = layered
        if layered and not hasattr(self.backbone, "forward_intermediates"):
            raise SonotraceError(f"{name} does not give its layers. Change the recipe's encoder.")
        try:
            with torch.no_grad():
                sample = self.eval()(torch.zeros(1, 1, side, side))
        except (RuntimeError, AttributeError, AssertionError) as error:
            raise SonotraceError(
                f"{name} cannot take views of {side} pixels: {error}. Change the recipe's side, "
                "encoder or encoder_options."
            ) from error
        self.width: int = sample.summary.shape[1]
        self.layer_widths: list[int] = [layer.shape[1] for layer in sample.layers]
        self.train()

    def forward(self, views: Tensor) -> Features:
        centred = views - views.mean((2, 3), keepdim=True)
        standard = centred / (centred.square().mean((2, 3), keepdim=True).sqrt() + 1e-3)
        if not self.layered:
            return self._pooled(self.backbone.forward_features(standard).float())
        last, layers = self.backbone.forward_intermediates(standard, norm=True)
        means = tuple(layer.float().mean((2, 3)) for layer in layers)
        return replace(self._pooled(last.float()), layers=means)

    def _pooled(self, features: Tensor) -> Features:
        if features.ndim == 3:
            prefix = self.backbone.num_prefix_tokens
            grid = features[:, prefix:]
            return Features(features[:, 0] + grid.mean(1) if prefix else grid.mean(1), grid)
        channels_last = getattr(self.backbone, "output_fmt", "") == "NHWC"
        grid = (features if channels_last else features.permute(0, 2, 3, 1)).flatten(1, 2)
        return Features(grid.mean(1), grid)


def _backbone(name: str, side: int, options: Mapping[str, object], weights: Path | bool) -> Any:
    if isinstance(weights, Path) and not weights.is_file():
        raise SonotraceError(
            f"{weights} is not a file. Give --encoder-weights a timm weights file."
        )
    try:
        published = timm.models.get_pretrained_cfg(name, allow_unregistered=False)
    except RuntimeError as error:
        raise SonotraceError(
            f'The encoder "{name}" is not a timm model. `timm.list_pretrained()` lists them.'
        ) from error
    arguments: dict[str, Any] = dict(options)
    if published and published.fixed_input_size:
        arguments["img_size"] = side
    if isinstance(weights, Path):
        arguments["pretrained_cfg_overlay"] = {"file": str(weights)}
    # On a CPU, in bf16, plain attention is about a quarter faster than the fused kernel.
    timm.layers.set_fused_attn(torch.cuda.is_available())
    try:
        return timm.create_model(name, bool(weights), in_chans=1, num_classes=0, **arguments)
    except Exception as error:  # The hub, the file and the options each fail in their own ways.
        if isinstance(weights, Path):
            problem = f"{weights} does not hold the weights of {name}. Give the file from its page."
        elif weights and not isinstance(error, TypeError):
            problem = (
                f"The weights of {name} could not be fetched. On a machine with a network, "
                f"download model.safetensors from https://huggingface.co/timm/{name} and give "
                "it as --encoder-weights."
            )
        else:
            problem = f"{name} cannot be built with the recipe's encoder_options: {error}"
        raise SonotraceError(problem) from error
