"""One encoder, and the heads that share it."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sonotrace.lexicon import CATEGORIES
from sonotrace.model.concepts import silent_linear
from sonotrace.model.encoder import Encoder
from sonotrace.model.locator import Locator
from sonotrace.model.plain import Plain
from sonotrace.model.trace import Explanation, Trace


@dataclass(frozen=True)
class Output:
    """What the network makes of a batch of views.

    Attributes:
        logit: Malignancy, shape (batch,).
        explanation: The concepts, unless this is a plain encoder.
        outline: Logits, shape (batch, cells, cells), if the network locates.
        category: Logits of "above this BI-RADS category", shape (batch, categories - 1). They
            only teach the encoder, and are not exported.
    """

    logit: Tensor
    explanation: Explanation | None
    outline: Tensor | None
    category: Tensor


class Network(nn.Module):
    """Takes views, shape (batch, 1, side, side), and nothing else."""

    def __init__(self, encoder: Encoder, head: Trace | Plain, *, locates: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = head
        self.locator = Locator(encoder.width) if locates else None
        self.category = nn.Sequential(
            nn.LayerNorm(encoder.width), silent_linear(encoder.width, len(CATEGORIES) - 1)
        )

    def forward(self, views: Tensor, *, bf16: bool = False) -> Output:
        # The heads stay in full precision: bf16 cannot hold a small change to a probability.
        with torch.autocast(views.device.type, torch.bfloat16, enabled=bf16):
            features = self.encoder(views)
        logit, explanation = self.head(features)
        outline = self.locator(features) if self.locator else None
        return Output(logit, explanation, outline, self.category(features.summary))
