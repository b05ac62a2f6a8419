"""Explicd (Gao et al. 2024)."""

import math

import torch
from torch import Tensor, nn

from sonotrace.model.baselines.anchors import Anchors
from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets


class Explicd(Method[Tensor]):
    """A learned query per concept attends to the patches, and is scored against text."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        width = setting.width
        self.space = ConceptSpace(setting.concepts)
        self.anchors = Anchors(setting)
        self.queries = nn.Parameter(torch.randn(self.space.concepts, width))
        self.norm = nn.LayerNorm(width)
        self.attend = nn.MultiheadAttention(width, math.gcd(width, 12), batch_first=True)
        self.refine = nn.Sequential(nn.Linear(width, width), nn.GELU(), silent_linear(width, width))
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, self.anchors.width))
        self.classify = silent_linear(self.space.size, 1)

    def forward(self, features: Features) -> Verdict[Tensor]:
        patches = self.norm(features.grid)
        queries = self.queries.expand(patches.shape[0], -1, -1)
        found, _ = self.attend(queries, patches, patches)
        scores = self.anchors(self.project(found + self.refine(found)))
        bottleneck = self.space.flatten(scores)
        return Verdict(self.classify(bottleneck)[:, 0], bottleneck, self.space.softmax(scores))

    def losses(self, working: Tensor, targets: Targets) -> dict[str, Tensor]:
        return {"concepts": targets.teacher.cross_entropy(working)}
