"""One encoder, and the heads that share it."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

from sonotrace.lexicon import CATEGORIES
from sonotrace.model.concepts import silent_linear
from sonotrace.model.encoder import Encoder
from sonotrace.model.locator import Glance, Locator
from sonotrace.model.method import Method, Verdict
from sonotrace.model.trace import Explanation, Trace


@dataclass(frozen=True)
class Output:
    """What the network makes of a batch of views.

    Attributes:
        verdict: The method's.
        explanation: The concepts to show, if the method is TRACE.
        outline: Logits, shape (batch, cells, cells), if the network locates.
        category: Logits of "above this BI-RADS category", shape (batch, categories - 1). They
            only teach the encoder, and are not exported.
        glance: What the wide views show, if there were any.
    """

    verdict: Verdict[Any]
    explanation: Explanation | None
    outline: Tensor | None
    category: Tensor
    glance: Glance | None

    @property
    def logit(self) -> Tensor:
        """Malignancy, shape (batch,)."""
        return self.verdict.logit


class Network(nn.Module):
    """Takes views, shape (batch, 1, side, side), and nothing else."""

    def __init__(self, encoder: Encoder, head: Method[Any], *, locates: bool) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False).eval() if head.frozen else encoder
        self.head = head
        self.explains = type(head) is Trace
        self.locator = Locator(encoder.width) if locates else None
        self.category = nn.Sequential(
            nn.LayerNorm(encoder.width), silent_linear(encoder.width, len(CATEGORIES) - 1)
        )

    def train(self, mode: bool = True) -> Self:
        """Leave a frozen encoder's batch statistics alone too."""
        super().train(mode)
        self.encoder.train(mode and not self.head.frozen)
        return self

    def forward(self, views: Tensor, wide: Tensor | None = None, *, bf16: bool = False) -> Output:
        """Describe each of `views`, and glance at each of the `wide` ones."""
        with torch.autocast(views.device.type, torch.bfloat16, enabled=bf16):
            features = self.encoder(views)
            outline = self.locator.close(features) if self.locator else None
            glance = None if wide is None else self.glance(wide)
        # The method stays in full precision: bf16 cannot hold a small change to a probability.
        verdict = self.head(features)
        explanation = verdict.working if self.explains else None
        return Output(verdict, explanation, outline, self.category(features.summary), glance)

    def glance(self, views: Tensor) -> Glance:
        """Look for masses in wide views."""
        assert self.locator is not None
        return self.locator.forward(self.encoder.glance(views))
