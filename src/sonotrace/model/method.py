"""What TRACE, each baseline and a user's own idea have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor, nn

from sonotrace.inference.card import LearnedConcept
from sonotrace.model.encoder import Features
from sonotrace.model.targets import Targets, Teacher
from sonotrace.model.text import LETTERS


@dataclass(frozen=True)
class Setting:
    """What a method is built from.

    Attributes:
        width: The width of the encoder's features.
        concepts: The concepts that have a teacher.
        editor: The recipe's editor.
        text_encoder: The recipe's text encoder, for `text.embed`.
        layer_widths: The width of each of `Features.layers`, if the method is `layered`.
    """

    width: int
    concepts: Sequence[LearnedConcept] = ()
    editor: str = "attention"
    text_encoder: str = LETTERS
    layer_widths: Sequence[int] = ()


@dataclass(frozen=True)
class Verdict[Working]:
    """What a method makes of a batch.

    Attributes:
        logit: Malignancy, shape (batch,).
        bottleneck: All that its classifier read, shape (batch, any).
        working: Whatever its own `losses` need.
    """

    logit: Tensor
    bottleneck: Tensor
    working: Working


class Method[Working](nn.Module):
    """Everything between the encoder's features and the logit. docs/baselines.md has an example.

    Attributes:
        title: Its name in tables and notes.
        taught: Whether it learns concepts. If so, and there is no teacher, `Plain` stands in.
        frozen: Whether the encoder stays as it was pretrained.
        layered: Whether it reads `Features.layers`.
        changes: Where its recipe differs from the default one.
    """

    title: ClassVar[str]
    taught: ClassVar[bool] = True
    frozen: ClassVar[bool] = False
    layered: ClassVar[bool] = False
    changes: ClassVar[Mapping[str, object]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.title = vars(cls).get("title", cls.__name__)

    def __init__(self, setting: Setting) -> None:
        super().__init__()

    def forward(self, features: Features) -> Verdict[Working]:
        """Judge from the image alone."""
        raise NotImplementedError

    def losses(self, working: Working, targets: Targets) -> dict[str, Tensor]:
        """Return the terms to add to the diagnosis. One named `diagnosis` replaces it.

        A term that is named in the recipe's `[losses]` is weighted by it.
        """
        return {}

    def finish(self, summaries: Tensor, malignant: Tensor, teacher: Teacher) -> None:
        """Fit what is not learned by gradient, on the CPU, after the last step.

        Args:
            summaries: `Features.summary` of each training image, unvaried, shape (cases, width).
            malignant: 0 or 1, shape (cases,).
            teacher: The same cases' descriptors.
        """
