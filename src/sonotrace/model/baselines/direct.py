"""The control that decides whether editing matters."""

from torch import Tensor, nn

from sonotrace.model.classifier import Classifier
from sonotrace.model.concepts import ConceptPredictor, ConceptSpace, silent_linear
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets


class Direct(Method[Tensor]):
    """TRACE with no editor: the editor's parameters go to a hidden layer of the predictor."""

    title = "Direct predictor"

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        width = setting.width
        self.space = ConceptSpace(setting.concepts)
        editor = EDITORS[setting.editor](width, self.space)
        spare = sum(parameter.numel() for parameter in editor.parameters()) - 3 * width
        hidden = round(spare / (2 * width + 1))
        self.deepen = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU(), silent_linear(hidden, width)
        )
        self.describe = ConceptPredictor(width, self.space)
        self.classify = Classifier(self.space)

    def forward(self, features: Features) -> Verdict[Tensor]:
        deeper = Features(features.summary + self.deepen(features.summary), features.grid)
        concepts = self.describe(deeper)
        return Verdict(self.classify(concepts), self.space.scores(concepts), concepts)

    def losses(self, working: Tensor, targets: Targets) -> dict[str, Tensor]:
        return {"initial": targets.teacher.cross_entropy(working)}
