"""The elastic-net classifier that PCBM and VLG-CBM fit once their concepts are fixed."""

import warnings

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

_L1_SHARE = 0.99
_PENALTIES = np.geomspace(1, 1e3, 40)


class SparseClassifier(nn.Module):
    """Its weights are zero until `fit`, so the diagnosis never shapes the concepts."""

    weight: Tensor
    bias: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(size))
        self.register_buffer("bias", torch.zeros(()))

    def forward(self, concepts: Tensor) -> Tensor:
        """Return logits, shape (batch,), from concepts of shape (batch, size)."""
        return (concepts * self.weight).sum(-1) + self.bias

    def fit(self, concepts: Tensor, malignant: Tensor, most: int) -> None:
        """Raise the penalty until at most `most` of the standardised concepts have a weight."""
        centre, spread = concepts.mean(0), concepts.std(0).clamp_min(1e-6)
        standard = ((concepts - centre) / spread).double().numpy()
        model = LogisticRegression(
            l1_ratio=_L1_SHARE,
            solver="saga",
            class_weight="balanced",
            max_iter=500,
            warm_start=True,
            random_state=0,
        )
        # Two levels of one concept mirror each other, and the split between them settles slowly.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for penalty in _PENALTIES:
                model.set_params(alpha=penalty).fit(standard, malignant.numpy())
                if np.count_nonzero(model.coef_) <= most:
                    break
        self.weight.copy_(torch.tensor(model.coef_[0]) / spread)
        self.bias.copy_(model.intercept_[0] - self.weight @ centre)
