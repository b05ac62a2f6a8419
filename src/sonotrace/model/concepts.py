"""The space that concepts live in, and `g`, which gives the initial ones.

A batch of concepts has shape (batch, concepts, levels). Each concept is a probability vector,
padded with zeros to the length of the longest.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sonotrace.inference.card import LearnedConcept
from sonotrace.model.encoder import Features


class ConceptSpace(nn.Module):
    """Which levels exist, and their risks. `size` counts the levels of all concepts."""

    exists: Tensor
    places: Tensor
    risks: Tensor

    def __init__(self, concepts: Sequence[LearnedConcept]) -> None:
        super().__init__()
        risks = [torch.tensor(concept.risks) for concept in concepts]
        padded = pad_sequence(risks, batch_first=True, padding_value=-1)
        self.register_buffer("exists", (padded >= 0).float(), persistent=False)
        self.register_buffer("risks", padded.clamp_min(0), persistent=False)
        self.register_buffer("places", self.exists.flatten().nonzero()[:, 0], persistent=False)
        self.concepts, self.levels = padded.shape
        self.size = len(self.places)

    def softmax(self, logits: Tensor) -> Tensor:
        """Turn each concept's logits into probabilities over the levels that exist."""
        return (logits - 1e4 * (1 - self.exists)).softmax(-1)

    def flatten(self, concepts: Tensor) -> Tensor:
        """Drop the padding, and return shape (batch, size)."""
        return concepts.flatten(1).index_select(1, self.places)

    def project(self, concepts: Tensor) -> Tensor:
        """Bring each concept back on to its simplex."""
        clipped = concepts.clamp_min(1e-6) * self.exists
        return clipped / clipped.sum(-1, keepdim=True)

    def balance(self, change: Tensor) -> Tensor:
        """Make a change sum to zero over each concept's levels, as every true correction does."""
        mean = (change * self.exists).sum(-1, keepdim=True) / self.exists.sum(-1, keepdim=True)
        return (change - mean) * self.exists

    def scores(self, concepts: Tensor) -> Tensor:
        """Return the expected risk, from 0 to 1, shape (batch, concepts)."""
        return (concepts * self.risks).sum(-1)


class ConceptPredictor(nn.Module):
    """`g`."""

    def __init__(self, width: int, space: ConceptSpace) -> None:
        super().__init__()
        self.space = space
        self.norm = nn.LayerNorm(width)
        self.logits = silent_linear(width, space.concepts * space.levels)

    def forward(self, features: Features) -> Tensor:
        logits: Tensor = self.logits(self.norm(features.summary))
        return self.space.softmax(logits.unflatten(1, (self.space.concepts, self.space.levels)))


def silent_linear(inputs: int, outputs: int) -> nn.Linear:
    """Return a layer that starts at zero, so that its noise never reaches pretrained weights."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
