"""What a report says about the models behind it."""

import re
from typing import Self

from sonotrace.inference.card import (
    Calibration,
    ModelCard,
    Preprocessing,
    Tally,
    TrainingSummary,
)
from sonotrace.records import Frozen


class ModelSummary(Frozen):
    """The parts of a model's card that a reader of the results needs.

    Attributes:
        concepts: The words of each concept's levels.
        local: The data on which `sonotrace calibrate` last set probability and threshold.
    """

    fold: int | None
    id: str
    recipe: str
    encoder: str
    pretrained: bool | None
    preprocessing: Preprocessing
    concepts: dict[str, tuple[str, ...]]
    calibration: Calibration
    threshold: float
    local: Tally | None
    training: TrainingSummary

    @classmethod
    def of(cls, card: ModelCard, fold: int | None) -> Self:
        def named(setting: str) -> str:
            # A recipe or an encoder may be given by its path.
            return re.split(r"[/\\]", str(card.recipe.get(setting, "unknown")))[-1]

        pretrained = card.recipe.get("pretrained")
        return cls(
            fold=fold,
            id=card.id,
            recipe=named("name"),
            encoder=named("encoder"),
            pretrained=pretrained if isinstance(pretrained, bool) else None,
            preprocessing=card.preprocessing,
            concepts={concept.name: concept.words for concept in card.concepts},
            calibration=card.calibration,
            threshold=card.threshold,
            local=card.local[-1] if card.local else None,
            training=card.training,
        )
