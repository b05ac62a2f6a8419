"""The path of an image, from its pixels to the description of its most suspicious mass."""

import torch
from torch import Tensor, nn

from sonotrace.inference.card import Preprocessing
from sonotrace.model.masses import find_masses
from sonotrace.model.network import Network, Output
from sonotrace.model.windows import size_of, views, whole_window, zoom_windows

_MOST_MASSES = 3
# Each further mass costs a close look, so it must be clear in the wide look, and no speck.
_FURTHER_CONFIDENCE = 0.8
_FURTHER_EVIDENCE = 0.03
# A blob that the two looks together doubt cannot outrank one that they are sure of.
_SURE = 0.5


class ImagePath(nn.Module):
    """Locate, zoom, describe. Its outputs are the fields of a `Look`."""

    def __init__(self, network: Network, preprocessing: Preprocessing) -> None:
        super().__init__()
        self.network = network
        self.side, self.zoom = preprocessing.side, preprocessing.zoom

    def forward(self, pixels: Tensor, drawn: Tensor) -> dict[str, Tensor]:
        """Take grey pixels, shape (height, width), and a reader's box or zeros, shape (4,)."""
        pixels = pixels.float()
        size = size_of(pixels)
        whole = whole_window(size)
        wide = views(pixels, whole, self.side)
        if self.zoom is None:
            return {name: rows[0] for name, rows in _description(self.network(wide)).items()}

        overview = self.network(wide, wide=True)
        found, pointed = find_masses(overview.outline.sigmoid(), _MOST_MASSES), drawn[2] > 0
        further = found.confidence >= _FURTHER_CONFIDENCE
        further &= (found.evidence >= _FURTHER_EVIDENCE * found.evidence[0]) & ~pointed
        kept = (further | (torch.arange(_MOST_MASSES) == 0)).nonzero()[:, 0]
        torch._check(kept.shape[0] >= 1)

        windows = zoom_windows(
            torch.where(pointed, drawn, found.boxes(whole))[kept], self.zoom, size
        )
        output = self.network(views(pixels, windows, self.side))
        outlined = find_masses(output.outline.sigmoid(), 1)
        confidence = torch.where(pointed, 1, found.confidence[kept] * outlined.confidence)
        masses = confidence >= _SURE
        chosen = (output.logit - 1e4 * ~masses).argmax(0, keepdim=True)
        each = _description(output) | {
            "box": outlined.boxes(windows),
            "confidence": confidence,
            "outline": outlined.chances,
            "window": windows,
        }
        return {name: rows[chosen][0] for name, rows in each.items()} | {
            "masses": masses.sum().clamp_min(1),
            "ultrasound": overview.ultrasound[0].sigmoid(),
        }


def _description(output: Output) -> dict[str, Tensor]:
    fields = {"logit": output.logit}
    if output.explanation is not None:
        fields |= {"initial": output.explanation.initial, "edited": output.explanation.edited}
    return fields
