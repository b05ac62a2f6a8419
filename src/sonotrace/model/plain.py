"""The plain encoder: a diagnosis with no concepts."""

from torch import nn

from sonotrace.model.concepts import silent_linear
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict


class Plain(Method[None]):
    """A linear head on the encoder's summary."""

    title = "Plain encoder"
    taught = False

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.classify = nn.Sequential(nn.LayerNorm(setting.width), silent_linear(setting.width, 1))

    def forward(self, features: Features) -> Verdict[None]:
        return Verdict(self.classify(features.summary)[:, 0], features.summary, None)
