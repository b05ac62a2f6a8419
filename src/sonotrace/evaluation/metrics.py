"""`metrics.json`: every number of the report. It names no patient, file or folder."""

from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version

import numpy as np

from sonotrace.cohort.case import SYNTHETIC, Label
from sonotrace.evaluation.agreement import ConceptAgreement, concept_agreement
from sonotrace.evaluation.benefit import NetBenefit, decision_curve
from sonotrace.evaluation.contrast import Contrast
from sonotrace.evaluation.corrections import Corrections, corrections, rounded_to_words
from sonotrace.evaluation.flow import Flow, flow
from sonotrace.evaluation.intervals import Estimate, in_words
from sonotrace.evaluation.models import ModelSummary
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.performance import Performance, performance
from sonotrace.evaluation.radiologists import Radiologists, radiologists
from sonotrace.evaluation.reliability import Reliability, reliability
from sonotrace.evaluation.scored import Run
from sonotrace.evaluation.subgroups import subgroups
from sonotrace.inference.card import NOTICE
from sonotrace.progress import count

FORMAT = 1


class Fold(Performance):
    """One fold of a cross-validation, and its model's threshold."""

    fold: int
    threshold: float


class Metrics(Performance):
    """A run's results. Those at the top are per image, over benign and malignant images.

    Attributes:
        synthetic: Whether any image is a generated phantom.
        threshold: From a cross-validation, the folds' mean; each image is judged by its own.
        unanswered: How many images got no probability, by label.
        auc_fold_mean: The mean of the folds' AUCs, where `auc` pools their images.
        subgroups: By site, scanner and category, as far as the data records them.
        rounded_to_words: The model as `a`, and with each concept rounded to its word as `b`.
    """

    format: int = FORMAT
    notice: str = NOTICE
    synthetic: bool
    threshold: float
    unanswered: dict[Label, int]
    auc_fold_mean: Estimate | None
    folds: tuple[Fold, ...]
    per_patient: Performance
    calibration: Reliability
    concepts: dict[str, ConceptAgreement]
    rounded_to_words: Contrast | None
    corrections: Corrections | None
    radiologists: Radiologists | None
    subgroups: dict[str, dict[str, Performance]]
    flow: Flow
    models: tuple[ModelSummary, ...]
    software: dict[str, str]
    decision_curve: tuple[NetBenefit, ...]

    def notes(self) -> dict[str, list[int]]:
        """Return each of the models' caveats once, with the folds that it is about."""
        notes: dict[str, list[int]] = {}
        for model in self.models:
            for note in model.training.notes:
                notes.setdefault(note, []).extend([] if model.fold is None else [model.fold])
        return notes

    def headline(self) -> str:
        """Return the main results in a sentence."""
        unanswered = self.unanswered[Label.BENIGN] + self.unanswered[Label.MALIGNANT]
        return (
            f"AUC {in_words(self.auc)}, sensitivity {in_words(self.sensitivity, '.1%')} and "
            f"specificity {in_words(self.specificity, '.1%')} on "
            f"{count(self.n, 'synthetic image' if self.synthetic else 'image')} of "
            f"{count(self.per_patient.n, 'patient')}"
            + (f", with {unanswered:,} unanswered and counted as wrong." if unanswered else ".")
        )


def measure(run: Run) -> Metrics:
    """Compute a run's results."""
    masses, cards = run.masses, run.cards
    outcomes = Outcomes.of(masses)
    folds = {
        fold: outcomes[np.array([one.fold == fold for one in masses], bool)]
        for fold in cards
        if fold is not None
    }
    unanswered = Counter(one.case.label for one in run.scored if one.answer.logit is None)
    return Metrics(
        **dict(performance(outcomes)),
        synthetic=any(one.case.dataset == SYNTHETIC for one in run.scored),
        threshold=float(np.mean([card.threshold for card in cards.values()])),
        unanswered={label: unanswered[label] for label in Label},
        auc_fold_mean=_mean_auc(folds.values(), outcomes) if folds else None,
        folds=tuple(
            Fold(fold=fold, threshold=cards[fold].threshold, **dict(performance(cases)))
            for fold, cases in folds.items()
        ),
        per_patient=performance(outcomes.by_patient(one.patient for one in masses)),
        calibration=reliability(outcomes),
        concepts=concept_agreement(masses, outcomes),
        rounded_to_words=rounded_to_words(masses, outcomes),
        corrections=corrections(masses, outcomes),
        radiologists=radiologists(masses, outcomes),
        subgroups=subgroups(masses, outcomes),
        flow=flow(run),
        models=tuple(ModelSummary.of(card, fold) for fold, card in cards.items()),
        software={name: version(name) for name in ("sonotrace", "numpy", "scipy")},
        decision_curve=decision_curve(outcomes),
    )


def _mean_auc(folds: Iterable[Outcomes], pooled: Outcomes) -> Estimate | None:
    means = np.mean([fold.auc().values for fold in folds], axis=0)
    return pooled.sample.with_auc_interval(means, pooled.malignant).estimate
