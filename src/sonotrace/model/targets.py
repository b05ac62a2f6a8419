"""What a method learns from. None of it is ever an input to a network."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F


@dataclass(frozen=True)
class Teacher:
    """Each case's descriptors, as weighted sets of the model's levels.

    Attributes:
        sets: True for the levels in each share, shape (cases, concepts, shares, levels).
        weights: Shape (cases, concepts, shares). All zero where the teacher is silent.
    """

    sets: Tensor
    weights: Tensor

    @property
    def speaks(self) -> Tensor:
        """Shape (cases, concepts)."""
        return self.weights.sum(-1) > 0

    @property
    def presence(self) -> Tensor:
        """Each level as a yes or no, shape (cases, concepts, levels). NaN where that is open."""
        named = self.sets * self.weights[..., None]
        doubtful = ((named > 0) & (self.sets.sum(-1, keepdim=True) > 1)).any(2)
        return named.sum(2).masked_fill(doubtful | ~self.speaks[..., None], math.nan)

    def select(self, cases: Tensor, shown: Tensor, device: torch.device) -> Self:
        """Return the teacher of a batch, silent where a view does not show the mass."""
        weights = self.weights[cases] * shown[:, None, None]
        return type(self)(self.sets[cases].to(device), weights.to(device))

    def target(self, initial: Tensor) -> Tensor:
        """Return `t`. An uncertain set teaches `detach(c0)`, renormalised within the set."""
        within = self.sets * (initial.detach()[:, :, None] + 1e-9)
        shares = within / within.sum(-1, keepdim=True).clamp_min(1e-12)
        return (self.weights[..., None] * shares).sum(2)

    def cross_entropy(self, concepts: Tensor) -> Tensor:
        """Score probabilities, shape (cases, concepts, levels), wherever the teacher speaks."""
        losses = -(self.target(concepts) * concepts.clamp_min(1e-9).log()).sum(-1)
        return mean(losses[self.speaks])


@dataclass(frozen=True)
class Targets:
    """What a batch should give. NaN marks what is not known.

    Attributes:
        malignant: 0 or 1, shape (batch,).
        importance: Each case's weight, which evens out the classes, shape (batch,).
        teacher: The descriptors.
        visible: `v`, shape (batch, concepts).
        outline: The share of each pixel that is mass, shape (batch, side, side).
        category: Whether the case is above each category, shape (batch, categories - 1).
    """

    malignant: Tensor
    importance: Tensor
    teacher: Teacher
    visible: Tensor
    outline: Tensor
    category: Tensor

    def diagnosis(self, logit: Tensor) -> Tensor:
        """Return `L_cls`."""
        return F.binary_cross_entropy_with_logits(logit, self.malignant, self.importance)


def binary_loss(logits: Tensor, answers: Tensor) -> Tensor:
    """Return the binary cross-entropy, over the answers that are known."""
    known = ~answers.isnan()
    return mean(F.binary_cross_entropy_with_logits(logits[known], answers[known], reduction="none"))


def mean(selected: Tensor) -> Tensor:
    """Return the mean, or a zero with finite gradients if nothing was selected."""
    return selected.sum() / max(selected.numel(), 1)
