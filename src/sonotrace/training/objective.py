"""The loss: the diagnosis, the method's own terms, and two that teach to locate and to grade."""

from torch import Tensor
from torch.nn import functional as F

from sonotrace.model.network import Network, Output
from sonotrace.model.targets import Targets, binary_loss, mean
from sonotrace.training.recipe import LossWeights


def total_loss(network: Network, output: Output, targets: Targets, weights: LossWeights) -> Tensor:
    """Return `L`."""
    terms = {"category": binary_loss(output.category, targets.category)}
    if output.outline is not None:
        terms["outline"] = outline_loss(output.outline, targets.outline)
    terms |= network.head.losses(output.verdict.working, targets)
    loss = terms.pop("diagnosis", targets.diagnosis(output.logit))
    for name, term in terms.items():
        loss = loss + dict(weights).get(name, 1) * term
    return loss


def outline_loss(logits: Tensor, outline: Tensor) -> Tensor:
    """Return cross-entropy plus Dice loss, over the views whose mass is marked."""
    known = ~outline[:, 0, 0].isnan()
    logits = logits[known]
    target = F.adaptive_avg_pool2d(outline[:, None], logits.shape[-1])[known, 0]
    drawn = logits.sigmoid()
    dice = (2 * (drawn * target).sum((1, 2)) + 1) / ((drawn + target).sum((1, 2)) + 1)
    cross_entropy = F.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return mean(cross_entropy) + mean(1 - dice)
