"""One encoder, and the heads that share it."""

from dataclasses import dataclass
from typing import Any, Self

from torch import Tensor, nn

from sonotrace.lexicon import CATEGORIES
from sonotrace.model.concepts import silent_linear
from sonotrace.model.encoder import Encoder, Features
from sonotrace.model.locator import Locator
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
        ultrasound: Logits of "this is an ultrasound image", shape (batch,), for wide views.
    """

    verdict: Verdict[Any]
    explanation: Explanation | None
    outline: Tensor | None
    category: Tensor
    ultrasound: Tensor | None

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

    def forward(self, views: Tensor, *, wide: bool = False) -> Output:
        """Read close views of a mass, or `wide` ones in which it is still to be found."""
        return self.judge(self.encoder(views), wide=wide)

    def judge(self, features: Features, *, wide: bool = False) -> Output:
        """Apply the heads."""
        verdict, outline, ultrasound = self.head(features), None, None
        if self.locator:
            outline = (self.locator.wide if wide else self.locator.close)(features)
            ultrasound = self.locator.recognise(features.summary)[:, 0] if wide else None
        explanation = verdict.working if self.explains else None
        return Output(verdict, explanation, outline, self.category(features.summary), ultrasound)
