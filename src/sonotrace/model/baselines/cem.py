"""The concept embedding model (Espinosa Zarlenga et al. 2022)."""

import torch
from torch import Tensor, nn

from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets, binary_loss

_EMBEDDING = 16
_INTERVENTION = 0.25

Pairs = tuple[Tensor, Tensor]
"""Embeddings, shape (batch, size, 2, 16), and the logits of the first of each pair."""


class Cem(Method[Pairs]):
    """Each level has an embedding for present and one for absent, mixed by its probability."""

    title = "CEM"

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.space = ConceptSpace(setting.concepts)
        self.embed = nn.Sequential(
            nn.LayerNorm(setting.width),
            nn.Linear(setting.width, self.space.size * 2 * _EMBEDDING),
            nn.LeakyReLU(),
            nn.Unflatten(1, (self.space.size, 2, _EMBEDDING)),
        )
        self.score = silent_linear(2 * _EMBEDDING, 1)
        self.classify = silent_linear(self.space.size * _EMBEDDING, 1)

    def forward(self, features: Features) -> Verdict[Pairs]:
        pairs = self.embed(features.summary)
        logits = self.score(pairs.flatten(2))[..., 0]
        mixed = _mix(pairs, logits.sigmoid())
        return Verdict(self.classify(mixed)[:, 0], mixed, (pairs, logits))

    def losses(self, working: Pairs, targets: Targets) -> dict[str, Tensor]:
        pairs, logits = working
        present = self.space.flatten(targets.teacher.presence)
        told = (torch.rand(present.shape) < _INTERVENTION).to(present.device) & ~present.isnan()
        mixed = _mix(pairs, torch.where(told, present, logits.sigmoid()))
        return {
            "diagnosis": targets.diagnosis(self.classify(mixed)[:, 0]),
            "concepts": binary_loss(logits, present),
        }


def _mix(pairs: Tensor, chances: Tensor) -> Tensor:
    present, absent = pairs.unbind(2)
    return (absent + chances[..., None] * (present - absent)).flatten(1)
