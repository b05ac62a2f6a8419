"""The post-hoc concept bottleneck model (Yuksekgonul et al. 2023)."""

import torch
from sklearn.svm import LinearSVC
from torch import Tensor

from sonotrace.model.baselines.sparse import SparseClassifier
from sonotrace.model.concepts import ConceptSpace
from sonotrace.model.encoder import Features
from sonotrace.model.method import Method, Setting, Verdict
from sonotrace.model.targets import Teacher

_INVERSE_PENALTY = 0.01


class Pcbm(Method[None]):
    """A linear SVM gives each level a direction, and an elastic net reads the projections."""

    title = "PCBM"
    frozen = True
    directions: Tensor

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.space = ConceptSpace(setting.concepts)
        self.register_buffer("directions", torch.zeros(setting.width, self.space.size))
        self.classify = SparseClassifier(self.space.size)

    def forward(self, features: Features) -> Verdict[None]:
        projections = features.summary @ self.directions
        return Verdict(self.classify(projections), projections, None)

    def finish(self, summaries: Tensor, malignant: Tensor, teacher: Teacher) -> None:
        spread = summaries.std(0).mean().clamp_min(1e-6)
        scaled = (summaries - summaries.mean(0)) / spread
        for level, present in enumerate(self.space.flatten(teacher.presence).T):
            known = ~present.isnan()
            answers = present[known] >= 0.5
            if answers.any() and not answers.all():
                svm = LinearSVC(C=_INVERSE_PENALTY, class_weight="balanced", random_state=0)
                normal = torch.tensor(svm.fit(scaled[known].numpy(), answers.numpy()).coef_[0])
                self.directions[:, level] = normal / normal.norm().clamp_min(1e-12)
        self.classify.fit(summaries @ self.directions, malignant, most=self.space.size)
