"""The plain encoder: a diagnosis with no concepts."""

from torch import Tensor, nn

from sonotrace.model.concepts import silent_linear
from sonotrace.model.encoder import Features


class Plain(nn.Module):
    """A linear head on the encoder's summary."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classify = nn.Sequential(nn.LayerNorm(width), silent_linear(width, 1))

    def forward(self, features: Features) -> tuple[Tensor, None]:
        return self.classify(features.summary)[:, 0], None
