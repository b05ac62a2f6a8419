"""Benign and malignant cases as arrays. Here an unanswered image becomes an error."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sonotrace.cohort.case import Label
from sonotrace.evaluation.resampling import Flags, Numbers, Places, Sample, Statistic, numbered
from sonotrace.evaluation.scored import Scored
from sonotrace.inference.assessment import Assessment, Decision


def ranking_score(answer: Assessment) -> float:
    """Return the probability or, if there is none, the model's threshold."""
    probability = answer.probability
    return answer.card.threshold if probability is None else probability


def _arrays(answers: Sequence[Assessment]) -> tuple[Numbers, Flags, Flags]:
    return (
        np.array([ranking_score(answer) for answer in answers], float),
        np.array([answer.logit is not None for answer in answers], bool),
        np.array([answer.decision is Decision.SUSPICIOUS for answer in answers], bool),
    )


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The truth and a model's answers, each of shape (cases,).

    Attributes:
        sample: The draws of these cases.
        malignant: The truth.
        scores: What AUC ranks.
        answered: Whether the score is a probability.
        suspicious: Whether the model answered, and called the case suspicious.
    """

    sample: Sample
    malignant: Flags
    scores: Numbers
    answered: Flags
    suspicious: Flags

    @classmethod
    def of(cls, masses: Sequence[Scored]) -> Self:
        malignant = np.array([one.case.label is Label.MALIGNANT for one in masses], bool)
        sample = Sample.of(one.group for one in masses)
        return cls(sample, malignant, *_arrays([one.answer for one in masses]))

    def answered_by(self, answers: Sequence[Assessment]) -> Self:
        """Return the same cases and draws with other answers."""
        return type(self)(self.sample, self.malignant, *_arrays(answers))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Flags | Places) -> Self:
        answers = self.scores[chosen], self.answered[chosen], self.suspicious[chosen]
        return type(self)(self.sample[chosen], self.malignant[chosen], *answers)

    @property
    def correct(self) -> Flags:
        return np.where(self.malignant, self.suspicious, self.answered & ~self.suspicious)

    def auc(self) -> Statistic:
        return self.sample.auc(self.scores, self.malignant)

    def share_correct(self, among: Flags) -> Statistic:
        return self.sample[among].share(self.correct[among])

    def by_patient(self, patients: Iterable[Hashable]) -> Self:
        """Merge each patient's images: malignant if any is, and as suspicious as the worst."""
        numbers = numbered(patients)
        _, firsts = np.unique(numbers, return_index=True)
        scores = np.zeros(len(firsts))
        np.maximum.at(scores, numbers, self.scores)

        def in_any(flags: Flags) -> Flags:
            return np.bincount(numbers, flags) > 0

        return type(self)(
            self.sample[firsts],
            in_any(self.malignant),
            scores,
            ~in_any(~self.answered),
            in_any(self.suspicious),
        )
