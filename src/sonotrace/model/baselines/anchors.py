"""The frozen text embeddings that Explicd and MVP-CBM score images against."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from sonotrace.model.method import Setting
from sonotrace.model.text import embed

# CLIP's starting temperature.
_TEMPERATURE = 0.07


class Anchors(nn.Module):
    """One sentence for each level.

    Attributes:
        levels: Unit vectors, shape (concepts, levels, width), padded with zeros.
    """

    levels: Tensor

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        # "Not circumscribed" would lie next to "circumscribed", so a group's levels are listed.
        sentences = [
            f"{concept.name.replace('_', ' ')}: {' or '.join(group)}"
            for concept in setting.concepts
            for group in concept.levels
        ]
        counts = [len(concept.levels) for concept in setting.concepts]
        vectors = embed(sentences, setting.text_encoder).split(counts)
        self.register_buffer("levels", pad_sequence(list(vectors), batch_first=True))
        self.log_scale = nn.Parameter(torch.tensor(-math.log(_TEMPERATURE)))
        self.width = self.levels.shape[-1]

    def forward(self, vectors: Tensor) -> Tensor:
        """Return scaled cosines, (..., concepts, levels), of vectors (..., concepts, width)."""
        cosines = (F.normalize(vectors, dim=-1)[..., None, :] * self.levels).sum(-1)
        return self.log_scale.exp() * cosines
