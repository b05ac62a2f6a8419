"""A run's answers beside the truth: all that metrics and reports are made from."""

from collections.abc import Mapping
from dataclasses import dataclass

from sonotrace.cohort.case import Case
from sonotrace.inference.assessment import Assessment


@dataclass(frozen=True)
class Scored:
    """One case, and the answer of a model that never saw its patient. `fold` is crossval's."""

    case: Case
    answer: Assessment
    fold: int | None = None


@dataclass(frozen=True)
class Run:
    """An evaluation or a cross-validation.

    Attributes:
        scored: Every case that was given to a model, answered or not, normal ones too.
        left_out: How many of the data's other images were not, by reason. A reason is a short
            phrase that names no file or patient.
    """

    scored: tuple[Scored, ...]
    left_out: Mapping[str, int]
