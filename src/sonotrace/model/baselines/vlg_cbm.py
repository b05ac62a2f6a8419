"""The vision-language-guided concept bottleneck model (Srivastava et al. 2024)."""

from torch import Tensor, nn

from sonotrace.model.baselines.sparse import SparseClassifier
from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets, Teacher, binary_loss

# Its authors compare models at five effective concepts. Here a concept takes two levels or more.
_EFFECTIVE_CONCEPTS = 5


class VlgCbm(Method[Tensor]):
    """A multi-label concept layer on a frozen encoder, and then a sparse classifier."""

    title = "VLG-CBM"
    frozen = True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.space = ConceptSpace(setting.concepts)
        self.describe = nn.Sequential(
            nn.LayerNorm(setting.width), silent_linear(setting.width, self.space.size)
        )
        self.classify = SparseClassifier(self.space.size)

    def forward(self, features: Features) -> Verdict[Tensor]:
        logits = self.describe(features.summary)
        return Verdict(self.classify(logits), logits, logits)

    def losses(self, working: Tensor, targets: Targets) -> dict[str, Tensor]:
        return {"concepts": binary_loss(working, self.space.flatten(targets.teacher.presence))}

    def finish(self, summaries: Tensor, malignant: Tensor, teacher: Teacher) -> None:
        self.classify.fit(self.describe(summaries), malignant, most=2 * _EFFECTIVE_CONCEPTS)
