"""The joint concept bottleneck model (Koh et al. 2020)."""

from torch import Tensor, nn

from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets


class Cbm(Method[Tensor]):
    """Concepts predicted directly, and a linear classifier on their logits, trained together."""

    title = "CBM"

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.space = ConceptSpace(setting.concepts)
        self.describe = nn.Sequential(
            nn.LayerNorm(setting.width),
            silent_linear(setting.width, self.space.concepts * self.space.levels),
            nn.Unflatten(1, (self.space.concepts, self.space.levels)),
        )
        # A short schedule could not undo random weights of the wrong sign.
        self.classify = silent_linear(self.space.size, 1)

    def forward(self, features: Features) -> Verdict[Tensor]:
        # What a concept's logits have in common is no part of it, and would bypass the bottleneck.
        logits = self.space.balance(self.describe(features.summary))
        bottleneck = self.space.flatten(logits)
        return Verdict(self.classify(bottleneck)[:, 0], bottleneck, self.space.softmax(logits))

    def losses(self, working: Tensor, targets: Targets) -> dict[str, Tensor]:
        return {"concepts": targets.teacher.cross_entropy(working)}
