"""The loss: the diagnosis, the method's own terms, and those that teach to locate and to grade."""

from torch import Tensor
from torch.nn import functional as F

from sonotrace.model.locator import Glance
from sonotrace.model.network import Network, Output
from sonotrace.model.targets import binary_loss, mean
from sonotrace.training.batches import Batch
from sonotrace.training.recipe import LossWeights

_BRIGHTEST_CELLS = 20


def total_loss(network: Network, output: Output, batch: Batch, weights: LossWeights) -> Tensor:
    """Return `L`."""
    targets = batch.targets
    terms = {"category": binary_loss(output.category, targets.category)}
    if output.outline is not None:
        terms["outline"] = outline_loss(output.outline, targets.outline)
    if output.glance is not None and batch.wide_targets is not None:
        terms["glance"] = glance_loss(output.glance, batch.wide_targets.outline)
    terms |= network.head.losses(output.verdict.working, targets)
    loss = terms.pop("diagnosis", targets.diagnosis(output.logit))
    for name, term in terms.items():
        loss = loss + dict(weights).get(name, 1) * term
    return loss


def glance_loss(glance: Glance, masses: Tensor) -> Tensor:
    """Return the loss for finding the masses, and for telling ultrasound from other pictures."""
    ultrasound = (~masses[:, 0, 0].isnan()).float()
    return outline_loss(glance.outline, masses) + binary_loss(glance.ultrasound, ultrasound)


def outline_loss(logits: Tensor, outline: Tensor) -> Tensor:
    """Return cross-entropy plus Dice loss, over the views whose mass is marked.

    Dice is undefined where there is no mass, so there the brightest cells pay instead.
    """
    known = ~outline[:, 0, 0].isnan()
    target = F.adaptive_avg_pool2d(outline[:, None], logits.shape[-1])[known].flatten(1)
    logits = logits[known].flatten(1)
    drawn = logits.sigmoid()
    dice = (2 * (drawn * target).sum(1) + 1) / ((drawn + target).sum(1) + 1)
    false_alarm = 0.1 * F.softplus(logits.topk(_BRIGHTEST_CELLS).values).mean(1)
    return binary_loss(logits, target) + mean((1 - dice).where(target.any(1), false_alarm))
