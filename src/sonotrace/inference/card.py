"""`model.json`: everything about a model but its weights."""

import math
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    Field,
    JsonValue,
    model_validator,
)

from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS, Levels
from sonotrace.progress import log
from sonotrace.records import Frozen, read_record

FORMAT = 1
CARD = "model.json"
GRAPH = "model.onnx"
WEIGHTS = "weights.safetensors"
FINGERPRINTS = "fingerprints.safetensors"
MODEL_FILES = (CARD, GRAPH, WEIGHTS, FINGERPRINTS)
READY = Path(__file__).parents[1] / "ready"

NOTICE = "For research only. Not a medical device."


def model_folder(model: str | PathLike[str] | None) -> Path:
    """Return the folder of a model. None means the ready-made one, inside the package."""
    if model is not None:
        return Path(model)
    if not (ready := ready_made()):
        raise SonotraceError(
            f"This installation has no ready-made model in {READY}. Install sonotrace again, or "
            "give --model a folder that `sonotrace train` wrote."
        )
    log.info("Using the ready-made model, %s.", ModelCard.read(ready).id)
    return ready


def ready_made() -> Path | None:
    """Return the folder of the ready-made model, if this installation has it."""
    return READY.resolve() if (READY / CARD).is_file() else None


class LearnedConcept(Frozen):
    """A concept as far as the model's teachers could tell its levels apart.

    Attributes:
        name: The concept.
        levels: The model's levels, lowest risk first. Each is one or more of the lexicon's.
        reported: How many training images had it from a radiologist.
        measured: How many had it measured from an outline.
        weight: What the classifier's logit gains as the score goes from 0 to 1.
        typical: The mean score on the calibration images.
        assessed: False if the model names one level for nearly every mass, so it is no finding.
    """

    name: str
    levels: tuple[tuple[str, ...], ...] = Field(min_length=2)
    reported: int = 0
    measured: int = 0
    weight: float = Field(default=0, ge=0)
    typical: float = 0
    assessed: bool = True

    @model_validator(mode="after")
    def _in_lexicon(self) -> Self:
        known = CONCEPTS[self.name].levels if self.name in CONCEPTS else ()
        if not all(level in known for group in self.levels for level in group):
            raise ValueError(f"{self.name} has levels that are not in the lexicon")
        return self

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The name shown for each level."""
        return tuple(CONCEPTS[self.name].spell(frozenset(group)) for group in self.levels)

    @cached_property
    def risks(self) -> tuple[float, ...]:
        """Each level's place in the risk order, from 0 to 1."""
        ranks = [CONCEPTS[self.name].rank(group[0]) for group in self.levels]
        tiers = sorted(set(ranks))
        return tuple(tiers.index(rank) / (len(tiers) - 1) for rank in ranks)

    def allowed_by(self, levels: Levels) -> NDArray[np.bool_]:
        """Say which of the model's levels a teacher's "one of these" leaves possible."""
        return np.array([not levels.isdisjoint(group) for group in self.levels])


class Preprocessing(Frozen):
    """How a scan becomes the network's input.

    Attributes:
        side: The side of a view, in pixels.
        zoom: The side of a close view, in sizes of the mass. None reads the whole image.
    """

    side: int = Field(gt=0)
    zoom: float | None = Field(gt=0)


class Calibration(Frozen):
    """The affine map from the classifier's logit to a probability."""

    slope: float = Field(default=1, gt=0)
    intercept: float = 0

    def probability(self, logit: float) -> float:
        return (1 + math.tanh((self.slope * logit + self.intercept) / 2)) / 2


class Tally(Frozen):
    """How much data there was."""

    patients: int
    benign: int
    malignant: int


class OperatingPoint(Frozen):
    """The images that set the calibration and the threshold.

    Attributes:
        images: How many there were.
        cancers: How many were malignant. Their share is the prevalence that probabilities assume.
        missed: How many of those fell below the threshold or got no answer.
    """

    images: int = Field(gt=0)
    cancers: int = Field(gt=0)
    missed: int = Field(ge=0)


class TrainingSummary(Frozen):
    """What the model learned from. It names no patient, file or folder.

    `started_from` is the id of a model whose weights it began with. The tallies leave out that
    model's data.
    """

    seed: int
    steps: int
    held_out_fold: int | None
    weights: Tally
    calibration: Tally
    notes: tuple[str, ...]
    started_from: str | None = None


class ModelCard(Frozen):
    """The description of a model.

    Attributes:
        id: Ties the card to its graph, and to the list of patients beside the folder.
        concepts: The lexicon as learned. Empty for a plain encoder.
        threshold: A probability at or above this is suspicious.
        least_confidence: A mass that the locator sees less clearly than this is no mass.
        local: The data of each `sonotrace calibrate` since training. The last is in force.
    """

    format: int = FORMAT
    notice: str = NOTICE
    id: str
    recipe: dict[str, JsonValue]
    preprocessing: Preprocessing
    concepts: tuple[LearnedConcept, ...]
    calibration: Calibration = Calibration()
    threshold: float = Field(default=0.5, ge=0, le=1)
    least_confidence: float = Field(default=0, ge=0, le=1)
    operating_point: OperatingPoint | None = None
    training: TrainingSummary
    local: tuple[Tally, ...] = ()

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / CARD
        if not path.is_file():
            raise SonotraceError(
                f"{folder} is not a model folder: it has no {CARD}. "
                "Give the folder that `sonotrace train` wrote."
            )
        return read_record(path, cls, "train again")
