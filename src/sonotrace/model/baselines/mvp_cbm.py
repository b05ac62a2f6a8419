"""The multi-layer visual preference concept bottleneck model (Wang et al. 2025)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sonotrace.model.baselines.anchors import Anchors
from sonotrace.model.concepts import ConceptSpace, silent_linear
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Targets

_TEMPERATURE = 0.2
_SPARSITY = 0.01

Fusion = tuple[Tensor, Tensor]
"""The concepts, and 1 for the layers that each one kept, shape (batch, layers, concepts)."""


class MvpCbm(Method[Fusion]):
    """Every layer scores every concept against text. Each concept keeps the layers it prefers."""

    title = "MVP-CBM"
    layered = True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.space = ConceptSpace(setting.concepts)
        self.anchors = Anchors(setting)
        self.project = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, self.anchors.width))
            for width in setting.layer_widths
        )
        self.cut = nn.Parameter(torch.zeros(self.space.concepts))
        self.classify = silent_linear(self.space.size, 1)

    def forward(self, features: Features) -> Verdict[Fusion]:
        pairs = zip(self.project, features.layers, strict=True)
        layers = F.normalize(torch.stack([project(layer) for project, layer in pairs], 1), dim=-1)
        topics = F.normalize(self.anchors.levels.sum(1), dim=-1)
        preference = (layers @ topics.T / _TEMPERATURE).softmax(1)
        kept = self._kept(preference)
        weights = preference * kept / (preference * kept).sum(1, keepdim=True)
        scores = (weights[..., None] * self.anchors(layers[:, :, None])).sum(1)
        bottleneck = self.space.flatten(scores)
        working = self.space.softmax(scores), kept
        return Verdict(self.classify(bottleneck)[:, 0], bottleneck, working)

    def losses(self, working: Fusion, targets: Targets) -> dict[str, Tensor]:
        concepts, kept = working
        return {
            "concepts": targets.teacher.cross_entropy(concepts),
            "sparsity": _SPARSITY * kept.mean(),
        }

    def _kept(self, preference: Tensor) -> Tensor:
        """Cut at a learned place between the least and the most preferred layer."""
        least, most = preference.amin(1, keepdim=True), preference.amax(1, keepdim=True)
        # Measured down from the top, so that rounding cannot drop the most preferred layer.
        margin = self.cut.sigmoid() * (most - least) - (most - preference)
        soft = (margin / _TEMPERATURE).sigmoid()
        return (margin >= 0).float() + (soft - soft.detach())
