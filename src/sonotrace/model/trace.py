"""TRACE: describe, edit, classify."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from sonotrace.model.classifier import Classifier
from sonotrace.model.concepts import ConceptPredictor, ConceptSpace
from sonotrace.model.editors import EDITORS
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets, Teacher, mean

# Edited concepts can reach zero, where a plain divergence has no bound.
_SMOOTHING = 0.02
# A concept is scarce if it is taught less than this share as often as the best-taught one.
_SCARCE = 0.5


@dataclass(frozen=True)
class Explanation:
    """`c0`, `d` and `c`, each of shape (batch, concepts, levels)."""

    initial: Tensor
    correction: Tensor
    edited: Tensor


class Trace(Method[Explanation]):
    """The one method whose concepts are shown, and can be corrected."""

    title = "TRACE"
    scarce: Tensor

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.space = ConceptSpace(setting.concepts)
        self.describe = ConceptPredictor(setting.width, self.space)
        self.edit = EDITORS[setting.editor](setting.width, self.space)
        self.classify = Classifier(self.space)
        taught = torch.tensor([concept.reported + concept.measured for concept in setting.concepts])
        self.register_buffer("scarce", taught[:, None] < _SCARCE * taught.max(), persistent=False)

    def forward(self, features: Features) -> Verdict[Explanation]:
        initial = self.describe(features)
        correction = self.space.balance(self.edit(features, self._shielded(initial)))
        edited = self.space.project(initial + correction)
        explanation = Explanation(initial, correction, edited)
        logit = self.classify(self._shielded(edited))
        return Verdict(logit, self.space.scores(edited), explanation)

    def _shielded(self, concepts: Tensor) -> Tensor:
        """Keep the diagnosis from teaching scarce concepts, which would then only echo it."""
        return concepts.detach().where(self.scarce, concepts) if self.training else concepts

    def losses(self, working: Explanation, targets: Targets) -> dict[str, Tensor]:
        return concept_losses(working, targets.teacher, targets.visible, self.space)


def concept_losses(
    explanation: Explanation, teacher: Teacher, visible: Tensor, space: ConceptSpace
) -> dict[str, Tensor]:
    """Return `L_init`, `L_edit`, `L_cons` and `L_ord`, under the names of their weights."""
    c0, d, c = explanation.initial, explanation.correction, explanation.edited
    t = teacher.target(c0)
    smooth_t, smooth_c = t + _SMOOTHING, c + _SMOOTHING
    residual_error = F.smooth_l1_loss(d, t - c0.detach(), reduction="none").sum(-1)
    divergence = (smooth_t * (smooth_t / smooth_c).log()).sum(-1)
    rank_error = (space.scores(c) - space.scores(t)).square()
    return {
        "initial": teacher.cross_entropy(c0),
        "edit": mean(residual_error[visible]),
        "consistency": mean(divergence[visible]),
        "ordinal": mean(rank_error[visible]),
    }
