"""The loss: TRACE's five terms, and the two that teach the encoder to locate and to grade."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from sonotrace.model.concepts import ConceptSpace
from sonotrace.model.network import Network, Output
from sonotrace.model.trace import Explanation, Trace
from sonotrace.training.recipe import LossWeights
from sonotrace.training.teacher import Teacher

# Edited concepts can reach zero, where a plain divergence has no bound.
_SMOOTHING = 0.02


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


def total_loss(network: Network, output: Output, targets: Targets, weights: LossWeights) -> Tensor:
    """Return `L`."""
    terms = {"category": category_loss(output.category, targets.category)}
    if output.outline is not None:
        terms["outline"] = outline_loss(output.outline, targets.outline)
    if output.explanation is not None and isinstance(network.head, Trace):
        space = network.head.space
        terms |= concept_losses(output.explanation, targets.teacher, targets.visible, space)
    loss = F.binary_cross_entropy_with_logits(output.logit, targets.malignant, targets.importance)
    for name, term in terms.items():
        loss = loss + getattr(weights, name) * term
    return loss


def concept_losses(
    explanation: Explanation, teacher: Teacher, visible: Tensor, space: ConceptSpace
) -> dict[str, Tensor]:
    """Return `L_init`, `L_edit`, `L_cons` and `L_ord`, under the names of their weights."""
    c0, d, c = explanation.initial, explanation.correction, explanation.edited
    t = teacher.target(c0)
    smooth_t, smooth_c = t + _SMOOTHING, c + _SMOOTHING
    cross_entropy = -(t * c0.clamp_min(1e-9).log()).sum(-1)
    residual_error = F.smooth_l1_loss(d, t - c0.detach(), reduction="none").sum(-1)
    divergence = (smooth_t * (smooth_t / smooth_c).log()).sum(-1)
    rank_error = (space.scores(c) - space.scores(t)).square()
    return {
        "initial": _mean(cross_entropy[teacher.speaks]),
        "edit": _mean(residual_error[visible]),
        "consistency": _mean(divergence[visible]),
        "ordinal": _mean(rank_error[visible]),
    }


def outline_loss(logits: Tensor, outline: Tensor) -> Tensor:
    """Return cross-entropy plus Dice loss, over the views whose mass is marked."""
    known = ~outline[:, 0, 0].isnan()
    logits = logits[known]
    target = F.adaptive_avg_pool2d(outline[:, None], logits.shape[-1])[known, 0]
    drawn = logits.sigmoid()
    dice = (2 * (drawn * target).sum((1, 2)) + 1) / ((drawn + target).sum((1, 2)) + 1)
    cross_entropy = F.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return _mean(cross_entropy) + _mean(1 - dice)


def category_loss(logits: Tensor, above: Tensor) -> Tensor:
    """Return the ordinal cross-entropy, over the boundaries that each category settles."""
    known = ~torch.isnan(above)
    return _mean(F.binary_cross_entropy_with_logits(logits[known], above[known], reduction="none"))


def _mean(selected: Tensor) -> Tensor:
    """Return the mean, or a zero with finite gradients if nothing was selected."""
    return selected.sum() / max(selected.numel(), 1)
