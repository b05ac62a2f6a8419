"""Measure what `train --start-from` gains at a site with 100 or 200 labelled patients.

Each draw sets aside as many patients as the largest size, and scores every model on all the
others. A smaller cohort is part of a larger one, and includes its calibration patients. The 95%
intervals are paired and resample the scored patients; they hold the draw and the seed fixed.
"""

import argparse
import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.loading import Example, LoadedCohort
from sonotrace.evaluation.contrast import contrast
from sonotrace.evaluation.intervals import in_words
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.inference.card import ModelCard
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.evaluate import score, unseen_cases
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.train import carry_out
from sonotrace.progress import log
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import Recipe, read_recipe
from sonotrace.training.source import adapting_recipe, consult

HEADINGS = (
    *("Local patients", "Model", "Steps", "AUC", "Minus the source", "Minus from scratch"),
    *("Sensitivity", "Specificity", "Unanswered"),
)


def local_cohort(whole: LoadedCohort, cases: Sequence[Case], outlines: bool) -> LoadedCohort:
    """Return these cases as a cohort, with or without their outlines and boxes."""
    examples = {case: whole.examples[case] for case in cases}
    if not outlines:
        examples = {case: Example(example.pixels) for case, example in examples.items()}
    return replace(whole, cases=tuple(cases), examples=examples)


def row(size: int, name: str, steps: int, own: Outcomes, *others: Outcomes | None) -> list[str]:
    """Describe one model's answers, and their AUC's difference from each of the others'."""
    gains = [
        in_words(contrast(other, own).auc.difference, "+.3f") if other not in (None, own) else ""
        for other in others
    ]
    shares = [f"{own.correct[among].mean():.2f}" for among in (own.malignant, ~own.malignant)]
    auc = in_words(own.auc().estimate)
    return [str(size), name, str(steps), auc, *gains, *shares, str(np.sum(~own.answered))]


def draw(
    given: argparse.Namespace, cohort: LoadedCohort, cases: Sequence[Case], seed: int
) -> Iterator[Sequence[str]]:
    """Train each kind of model on one draw of local patients, and yield the table's rows."""
    groups = list(dict.fromkeys(case.group for case in cases))
    turn = dict(zip(groups, np.random.default_rng(seed).permutation(len(groups)), strict=True))
    held_out = [case for case in cases if turn[case.group] >= max(given.patients)]
    source = Predictor(given.model)
    alone = Outcomes.of(score(source, held_out))
    print(f"\nDraw {seed}: {len(alone)} images scored, {alone.malignant.sum()} malignant.\n")
    yield from (HEADINGS, ["---"] * len(HEADINGS), row(0, "Source", 0, alone, None, None))

    def trained(local: LoadedCohort, recipe: Recipe, adapts: bool | None) -> tuple[int, Outcomes]:
        start = None if adapts is None else consult(given.model, local, adapts=adapts)
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "model")
            card = carry_out(make_plan(local, recipe, seed, None, start), out, overwrite=False)
            answers = [one.answer for one in score(Predictor(out), held_out)]
        return card.training.steps, alone.answered_by(answers)

    for size in given.patients:
        local = local_cohort(cohort, [c for c in cases if turn[c.group] < size], given.outlines)
        recipe = read_recipe(given.recipe, given.epochs)
        steps, scratch = trained(local, recipe, None)
        yield row(size, "From scratch", steps, scratch, alone, None)
        if not given.outlines:
            yield row(size, "Borrowed locator", *trained(local, recipe, False), alone, scratch)
        gentle = read_recipe(adapting_recipe(source.card), given.epochs)
        yield row(size, "Adapted", *trained(local, gentle, True), alone, scratch)


def main() -> None:
    """Print a table for each draw."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the model to start from")
    parser.add_argument("data", type=Path, help="the local site's data, such as BUSI457")
    parser.add_argument("--patients", type=int, nargs="+", default=[100, 200])
    parser.add_argument("--draws", type=int, default=1)
    parser.add_argument("--recipe", default="default", help="for training from scratch")
    parser.add_argument("--epochs", type=int, help="for every model, in place of its recipe's")
    parser.add_argument(
        "--outlines",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="whether the site has its outlines. Without them, a borrowed locator is tried too",
    )
    given = parser.parse_args()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    card, cohort = ModelCard.read(given.model), take_in(given.data, None, keep_examples=True)
    masses = [case for case in cohort.examples if case.label is not Label.NORMAL]
    cases, _ = unseen_cases(given.model, card, cohort, masses)
    if (patients := len({case.group for case in cases})) < 4 / 3 * max(given.patients):
        parser.error(
            f"{patients} patients are new to the model: too few to leave a quarter to score"
        )
    for seed in range(given.draws):
        for cells in draw(given, cohort, cases, seed):
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
