"""The loss: the diagnosis, the method's own terms, and those that teach to locate and to grade."""

from torch import Tensor
from torch.nn import functional as F

from sonotrace.model.encoder import Features
from sonotrace.model.network import Network, Output
from sonotrace.model.targets import Targets, binary_loss, mean
from sonotrace.training.batches import Batch
from sonotrace.training.recipe import LossWeights

_BRIGHTEST_CELLS = 20


def total_loss(network: Network, features: Features, batch: Batch, weights: LossWeights) -> Tensor:
    """Return `L`, given the features of the batch's views and then of its wide views."""
    close, targets = network.judge(features[: len(batch.views)]), batch.targets
    loss = _description_loss(network, close, targets, weights)
    if close.outline is not None:
        loss = loss + weights.outline * outline_loss(close.outline, targets.outline)
    if batch.wide_targets is None:
        return loss
    wide, targets = network.judge(features[len(batch.views) :], wide=True), batch.wide_targets
    assert wide.outline is not None
    assert wide.ultrasound is not None
    return (
        loss
        + weights.wide * _description_loss(network, wide, targets, weights)
        + weights.outline * outline_loss(wide.outline, targets.outline)
        + binary_loss(wide.ultrasound, (~targets.outline[:, 0, 0].isnan()).float())
    )


def _description_loss(
    network: Network, output: Output, targets: Targets, weights: LossWeights
) -> Tensor:
    terms = {"category": binary_loss(output.category, targets.category)}
    terms |= network.head.losses(output.verdict.working, targets)
    loss = terms.pop("diagnosis", targets.diagnosis(output.logit))
    for name, term in terms.items():
        loss = loss + dict(weights).get(name, 1) * term
    return loss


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
