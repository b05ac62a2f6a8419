"""TRACE: describe, edit, classify."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor, nn

from sonotrace.inference.card import LearnedConcept
from sonotrace.model.classifier import Classifier
from sonotrace.model.concepts import ConceptPredictor, ConceptSpace
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Features


@dataclass(frozen=True)
class Explanation:
    """`c0`, `d` and `c`, each of shape (batch, concepts, levels)."""

    initial: Tensor
    correction: Tensor
    edited: Tensor


class Trace(nn.Module):
    """Everything between the encoder's features and the logit. No teacher enters here."""

    def __init__(self, width: int, concepts: Sequence[LearnedConcept], editor: str) -> None:
        super().__init__()
        self.space = ConceptSpace(concepts)
        self.describe = ConceptPredictor(width, self.space)
        self.edit = EDITORS[editor](width, self.space)
        self.classify = Classifier(self.space)

    def forward(self, features: Features) -> tuple[Tensor, Explanation]:
        initial = self.describe(features)
        correction = self.space.balance(self.edit(features, initial))
        edited = self.space.project(initial + correction)
        return self.classify(edited), Explanation(initial, correction, edited)
