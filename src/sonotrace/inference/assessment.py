"""The answer for one image, and what it becomes when a clinician corrects it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

import numpy as np

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box
from sonotrace.inference.card import LearnedConcept, ModelCard
from sonotrace.inference.contour import Contour
from sonotrace.lexicon import CONCEPTS


class Status(StrEnum):
    """Whether there is an answer and, if not, why."""

    OK = "ok"
    NO_MASS = "no_mass"
    UNSUPPORTED = "unsupported"
    UNREADABLE = "unreadable"


class Decision(StrEnum):
    """The side of the threshold. No mass is ever declared benign."""

    SUSPICIOUS = "suspicious"
    BELOW_THRESHOLD = "below_threshold"


@dataclass(frozen=True)
class ConceptReading:
    """One concept of one mass.

    Attributes:
        concept: The concept, as the model knows it.
        initial: The probability of each of its levels before the editor.
        edited: The same after the editor, or after a correction.
        corrected: Whether a clinician set it.
    """

    concept: LearnedConcept = field(repr=False)
    initial: tuple[float, ...]
    edited: tuple[float, ...]
    corrected: bool = False

    @property
    def level(self) -> str:
        """The likeliest level at the median risk, so that neighbours do not split the vote."""
        return self.concept.words[self._likeliest(self.edited)]

    @property
    def initial_level(self) -> str:
        return self.concept.words[self._likeliest(self.initial)]

    @property
    def confidence(self) -> float:
        """The model's probability for `level`. Unlike the diagnosis, it is not calibrated."""
        return self.edited[self._likeliest(self.edited)]

    @property
    def score(self) -> float:
        """The expected risk, from 0 to 1. This is all that the classifier reads."""
        return float(np.dot(self.edited, self.concept.risks))

    @property
    def initial_score(self) -> float:
        return float(np.dot(self.initial, self.concept.risks))

    def set_to(self, level: str) -> Self:
        """Return this reading with a level in any of the lexicon's spellings in its place."""
        name = self.concept.name
        descriptor = CONCEPTS[name].read(level)
        shares = descriptor.shares if descriptor else ()
        allowed = [self.concept.allowed_by(levels) for levels, _ in shares]
        if not allowed or not all(map(np.any, allowed)):
            words = ", ".join(self.concept.words)
            raise SonotraceError(f'This model has no {name} "{level}". Use one of {words}.')
        # Within an uncertain set the model's own preference stands, as it does in training.
        within = [mask * (np.array(self.edited) + 1e-9) for mask in allowed]
        edited = np.mean([part / part.sum() for part in within], axis=0)
        return replace(self, edited=tuple(edited.tolist()), corrected=True)

    def _likeliest(self, chances: tuple[float, ...]) -> int:
        risks = np.array(self.concept.risks)
        reached = (risks[:, None] >= risks) @ np.array(chances)
        median = risks[reached >= 0.5].min(initial=1)
        return int(np.where(risks == median, chances, -1).argmax())


@dataclass(frozen=True)
class Assessment:
    """What a model says about one image. Unless the status is `ok`, it gives no answer.

    Attributes:
        card: The model.
        status: Whether there is an answer.
        note: Why there is none, or what to know about it.
        logit: The classifier's output, before calibration.
        concepts: The explanation, by concept.
        box: The mass, in the pixels of the upright file, if the model locates.
        frame: The frame assessed, from 0, in a file that has several.
        pane: The pane assessed, from 0.
        contour: The mass's outline and size. Only `Predictor.examine` traces it.
    """

    card: ModelCard = field(repr=False)
    status: Status
    note: str = ""
    logit: float | None = None
    concepts: Mapping[str, ConceptReading] = field(default_factory=dict)
    box: Box | None = None
    frame: int | None = None
    pane: int = 0
    contour: Contour | None = field(default=None, repr=False)

    @property
    def probability(self) -> float | None:
        """The calibrated probability of malignancy."""
        return None if self.logit is None else self.card.calibration.probability(self.logit)

    @property
    def decision(self) -> Decision | None:
        if self.probability is None:
            return None
        suspicious = self.probability >= self.card.threshold
        return Decision.SUSPICIOUS if suspicious else Decision.BELOW_THRESHOLD

    @property
    def log_odds(self) -> float | None:
        """The calibrated logit, which is `base` plus the `pushes`."""
        line = self.card.calibration
        return None if self.logit is None else line.slope * self.logit + line.intercept

    @property
    def findings(self) -> dict[str, str]:
        """The levels that a report may state: those that the model assesses, and corrections."""
        return {
            name: reading.level
            for name, reading in self.concepts.items()
            if reading.concept.assessed or reading.corrected
        }

    @property
    def pushes(self) -> dict[str, float]:
        """What each concept adds to the log-odds, against a typical calibration image."""
        slope = self.card.calibration.slope
        return {
            name: slope * reading.concept.weight * (reading.score - reading.concept.typical)
            for name, reading in self.concepts.items()
        }

    @property
    def base(self) -> float | None:
        """The log-odds of a mass whose every concept is typical."""
        return None if self.log_odds is None else self.log_odds - sum(self.pushes.values())

    @property
    def most_worth_checking(self) -> str | None:
        """The uncorrected concept whose true level is expected to move the probability most."""
        probability = self.probability or 0

        def expected_move(name: str) -> float:
            reading = self.concepts[name]
            return sum(
                chance * abs((self.corrected(**{name: word}).probability or 0) - probability)
                for word, chance in zip(reading.concept.words, reading.edited, strict=True)
            )

        unchecked = (name for name, reading in self.concepts.items() if not reading.corrected)
        return max(unchecked, key=expected_move, default=None)

    def corrected(self, **levels: str) -> Self:
        """Replace concepts after the editor, as in `corrected(margin="spiculated")`."""
        if self.logit is None:
            raise SonotraceError(f"There is no answer to correct: {self.note}")
        if unknown := levels.keys() - self.concepts.keys():
            raise SonotraceError(
                f"This model did not learn {', '.join(sorted(unknown))}. "
                f"It learned {', '.join(self.concepts) or 'no concept'}."
            )
        changed = {name: self.concepts[name].set_to(level) for name, level in levels.items()}
        shift = sum(
            reading.concept.weight * (reading.score - self.concepts[name].score)
            for name, reading in changed.items()
        )
        return replace(self, logit=self.logit + shift, concepts={**self.concepts, **changed})

    def row(self) -> dict[str, object]:
        """Return the cells of `predictions.csv`, but for the image's name."""
        cells: dict[str, object] = {"status": self.status.value, "note": self.note}
        if self.probability is not None:
            cells |= {"probability": round(self.probability, 6), "decision": str(self.decision)}
        for name, reading in self.concepts.items():
            cells |= {name: reading.level, f"{name}_score": round(reading.score, 6)}
        return cells


def prediction_columns(*cards: ModelCard) -> list[str]:
    """Return the columns of `predictions.csv` for answers from these models."""
    learned = {concept.name for card in cards for concept in card.concepts}
    pairs = [(name, f"{name}_score") for name in CONCEPTS if name in learned]
    return ["image", "status", "note", "probability", "decision", *sum(pairs, ())]
