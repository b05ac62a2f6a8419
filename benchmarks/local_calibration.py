"""Measure how many local patients `sonotrace calibrate` needs.

Draws so many patients at random, calibrates on them and scores the rest, many times over. Prints
a table of the mean and, in brackets, the 5th to 95th percentile over the draws that were not
refused. That spread includes the noise of scoring a finite rest.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonotrace.cohort.case import Label
from sonotrace.errors import SonotraceError
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.reliability import reliability
from sonotrace.evaluation.scored import Run, Scored
from sonotrace.inference.assessment import Status
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.evaluate import score, unseen_cases
from sonotrace.jobs.intake import take_in
from sonotrace.training.calibration import recalibrated

HEADINGS = (
    *("Local patients", "Refused", "Cancers", "Stated lower end"),
    *("Sensitivity", "Specificity", "Calibration error", "Brier score"),
)


def results(outcomes: Outcomes) -> list[float]:
    """Return sensitivity, specificity, calibration error and Brier score."""
    right, malignant, fit = outcomes.correct, outcomes.malignant, reliability(outcomes)
    return [right[malignant].mean(), right[~malignant].mean(), fit.error.value, fit.brier.value]


def trial(masses: Sequence[Scored], outcomes: Outcomes, local: np.ndarray) -> list[float] | None:
    """Calibrate on the `local` images and score the others. None means that it was refused."""
    card = masses[0].answer.card
    known = {one.case: one.answer for one, drawn in zip(masses, local, strict=True) if drawn}
    try:
        card, assurance = recalibrated(card, known, card.recipe["sensitivity"])
    except SonotraceError:
        return None
    rest = outcomes.answered_by([replace(one.answer, card=card) for one in masses])[~local]
    return [assurance.cancers, assurance.interval[0], *results(rest)]


def table(masses: Sequence[Scored], sizes: Sequence[int], draws: int) -> list[Sequence[str]]:
    """Return a row for the model as it is, and one for each size that leaves a quarter to score."""
    outcomes, random = Outcomes.of(masses), np.random.default_rng(0)
    groups, patients = outcomes.sample.groups, outcomes.sample.patients
    rows = [HEADINGS, ["---"] * len(HEADINGS)]
    rows.append(["None", "", "", "", *(f"{value:.3f}" for value in results(outcomes))])
    for size in (size for size in sizes if size <= 0.75 * patients):
        drawn = (np.isin(groups, random.permutation(patients)[:size]) for _ in range(draws))
        trials = [found for local in drawn if (found := trial(masses, outcomes, local))]
        cells = [""] * (len(HEADINGS) - 2)
        if trials:
            cancers, stated, *columns = np.array(trials).T
            cells = [f"{cancers.mean():.0f}", f"{stated.mean():.2f}", *map(spread, columns)]
        rows.append([str(size), f"{1 - len(trials) / draws:.0%}", *cells])
    return rows


def spread(values: np.ndarray) -> str:
    """Return "0.912 (0.80 to 0.99)"."""
    low, high = np.quantile(values, [0.05, 0.95])
    return f"{values.mean():.3f} ({low:.2f} to {high:.2f})"


def main() -> None:
    """Assess the data once, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--patients", type=int, nargs="+", default=[20, 30, 50, 75, 100, 150])
    parser.add_argument("--draws", type=int, default=200)
    given = parser.parse_args()
    predictor, cohort = Predictor(given.model), take_in(given.data, None, keep_examples=False)
    cases, _ = unseen_cases(given.model, predictor.card, cohort, cohort.cases)
    masses = Run(score(predictor, cases), {}).masses
    masses = [one for one in masses if one.answer.status is not Status.UNREADABLE]
    cancers = sum(one.case.label is Label.MALIGNANT for one in masses)
    print(f"{len(masses)} images, {cancers} of them malignant; {given.draws} draws of each size.\n")
    for row in table(masses, given.patients, given.draws):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
