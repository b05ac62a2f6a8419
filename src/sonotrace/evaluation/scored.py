"""A run's answers beside the truth: all that metrics and reports are made from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from sonotrace.cohort.case import Case, Finding, Label
from sonotrace.inference.assessment import Assessment
from sonotrace.inference.card import ModelCard


@dataclass(frozen=True)
class Scored:
    """One case, and the answer of a model that never saw its patient. `fold` is crossval's."""

    case: Case
    answer: Assessment
    fold: int | None = None

    @property
    def patient(self) -> Hashable:
        """Equal for one patient's images. Without an id, the group stands for the patient."""
        case = self.case
        return (case.group or case) if case.patient is None else (case.dataset, case.patient)

    @property
    def group(self) -> Hashable:
        """Equal for images that are not independent."""
        return self.case.group or self.patient


@dataclass(frozen=True)
class Run:
    """An evaluation or a cross-validation.

    Attributes:
        scored: Every case that was given to a model, answered or not, normal ones too.
        left_out: How many of the data's other images were not, by reason. A reason is a short
            phrase that names no file or patient.
        findings: The cohort's, from which the report counts what never became a case.
    """

    scored: tuple[Scored, ...]
    left_out: Mapping[str, int]
    findings: tuple[Finding, ...] = ()

    @property
    def masses(self) -> list[Scored]:
        """The benign and malignant cases, which the metrics are about."""
        return [one for one in self.scored if one.case.label is not Label.NORMAL]

    @property
    def cards(self) -> dict[int | None, ModelCard]:
        """Each fold's model. An evaluation has one, under None."""
        cards = {one.fold: one.answer.card for one in self.scored}
        return {fold: cards[fold] for fold in sorted(cards, key=lambda fold: fold or 0)}
