"""Train BUS-BRA's five folds, and print the recipe's accuracy, robustness and speed.

A figure for BrEaST or BUSI457 is the mean over the five models. Its interval resamples patients,
with the same draws for each model. After an interruption, the same command continues.
"""

import argparse
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import speed
from busi457 import busi457
from PIL import Image
from skimage.draw import polygon2mask
from variations import VARIATIONS

import sonotrace
from sonotrace.cohort.case import Case, Label
from sonotrace.evaluation.intervals import in_words
from sonotrace.evaluation.metrics import measure
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.resampling import Numbers, percentiles
from sonotrace.evaluation.scored import Run, Scored
from sonotrace.imaging import Outline, read_mask
from sonotrace.imaging.view import bounds
from sonotrace.inference.assessment import Status
from sonotrace.jobs.evaluate import score
from sonotrace.jobs.intake import take_in
from sonotrace.lexicon import CONCEPTS
from sonotrace.parallel import in_parallel

FOLDS = range(1, 6)


def trained(data: Path, recipe: str, model: Path, fold: int) -> float:
    """Train a fold's model unless that is done, and return the seconds that it took."""
    record = model.with_suffix(".seconds")
    if not record.exists():
        for unfinished in model.parent.glob(f"{model.name}.*.checkpoint"):
            unfinished.unlink()
        took = speed.seconds(
            lambda: sonotrace.train(data, model, recipe=recipe, hold_out_fold=fold, overwrite=True)
        )
        record.write_text(str(took))
    return float(record.read_text())


def examined(predictor: sonotrace.Predictor, cases: Sequence[Case]) -> list[Scored]:
    """Assess cases, and trace their masses."""
    return list(in_parallel(lambda case: Scored(case, predictor.examine(case.image)), cases))


def true_outline(case: Case) -> Outline:
    """Return what the data set marks as the mass."""
    with Image.open(case.image) as image:
        return read_mask(case.masks, image.size)


def dice(one: Scored) -> float:
    """Compare the outline of the mass that speaks with the true one. No answer scores zero."""
    if not one.answer.contour:
        return 0
    truth = true_outline(one.case)
    drawn = polygon2mask(truth.shape, np.array(one.answer.contour.points)[:, ::-1] - 0.5)
    return 2 * (drawn & truth).sum() / (drawn.sum() + truth.sum())


def row(name: str, *cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, (name, *cells))), "|", flush=True)


def heading(*cells: str) -> None:
    """Start a Markdown table."""
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def mean(draws: Iterable[Numbers], style: str = ".3f") -> str:
    """Spell the mean over models of a statistic, given for the sample and for each draw."""
    return in_words(percentiles(np.mean(list(draws), axis=0)), style)


def in_words_alone(run: Sequence[Scored]) -> Outcomes:
    """Return the outcomes with every concept rounded to the word shown."""
    answers = (one.answer for one in run)
    return Outcomes.of(run).answered_by(
        [
            a.corrected(**{name: said.level for name, said in a.concepts.items()})
            if a.concepts
            else a
            for a in answers
        ]
    )


def report_folds(scored: Sequence[Scored]) -> None:
    """Print BUS-BRA's results."""
    metrics = measure(Run(tuple(scored), {}))
    heading("BUS-BRA", f"Out of fold, {metrics.n:,} images")
    row("AUC, mean over folds", in_words(metrics.auc_fold_mean))
    row("AUC of each fold", ", ".join(f"{fold.auc.value:.3f}" for fold in metrics.folds))
    row("AUC, pooled", in_words(metrics.auc))
    row("Sensitivity", in_words(metrics.sensitivity, ".2f"))
    row("Specificity", in_words(metrics.specificity, ".2f"))
    row("Calibration error", in_words(metrics.calibration.error))
    row(
        "AUC lost by rounding to words",
        in_words(Outcomes.of(scored).auc().minus(in_words_alone(scored).auc())),
    )
    row("Unanswered benign, malignant", "{benign}, {malignant}".format(**metrics.unanswered))


def report_elsewhere(sets: dict[str, list[list[Scored]]]) -> None:
    """Print the results at other hospitals, from each model's answers there."""
    measures = {
        "AUC": lambda _, o: o.auc().values,
        "Sensitivity": lambda _, o: o.share_correct(o.malignant).values,
        "Specificity": lambda _, o: o.share_correct(~o.malignant).values,
        "Dice": lambda run, o: o.sample.mean(np.array(list(in_parallel(dice, run)))),
        "AUC lost by rounding to words": lambda run, o: (
            o.auc().values - in_words_alone(run).auc().values
        ),
        "Masses unanswered": lambda _, o: o.sample.mean(~o.answered),
        "Cancers unanswered": lambda _, o: o.sample[o.malignant].mean(~o.answered[o.malignant]),
    }
    heading("", *sets)
    for name, take in measures.items():
        row(name, *(mean(take(run, Outcomes.of(run)) for run in runs) for runs in sets.values()))


def report_concepts(runs: list[list[Scored]]) -> None:
    """Print the AUC of each score for a finding, where a model answered."""

    def said(name: str, rank: int = 1) -> list[bool | None]:
        descriptors = (one.case.descriptors.get(name) for one in runs[0])
        return [words and CONCEPTS[name].is_raised(words.levels, rank) for words in descriptors]

    def agreement(
        run: Sequence[Scored], name: str, found: Sequence[bool | None], labels: set[Label]
    ) -> Numbers:
        readings = [one.answer.concepts.get(name) for one in run]
        scores = np.array([reading.score if reading else np.nan for reading in readings])
        known = [
            f is not None and one.case.label in labels for f, one in zip(found, run, strict=True)
        ]
        among = known & ~np.isnan(scores)
        truth = np.array(found, bool)[among]
        return Outcomes.of(run).sample[among].auc(scores[among], truth).values

    boxes = [bounds(true_outline(one.case)) for one in runs[0]]
    both = {Label.BENIGN, Label.MALIGNANT}
    heading("Against BrEaST's radiologists", "All masses", "Benign", "Malignant")
    for title, name, found in (
        ("Irregular", "shape", said("shape")),
        ("Not circumscribed", "margin", said("margin")),
        ("Spiculated", "margin", said("margin", rank=2)),
        ("Shadowing or combined", "posterior_features", said("posterior_features")),
        ("Outlined taller than wide", "orientation", [box.height > box.width for box in boxes]),
    ):
        strata = both, {Label.BENIGN}, {Label.MALIGNANT}
        row(title, *(mean(agreement(run, name, found, among) for run in runs) for among in strata))


def report_robustness(predictors: Sequence[sonotrace.Predictor], runs: list[list[Scored]]) -> None:
    """Print what each variation costs. The models take turns, so that each sees a fifth."""
    turns = [(predictors[n % len(runs)], runs[n % len(runs)][n]) for n in range(len(runs[0]))]
    before = Outcomes.of([one for _, one in turns])
    boxes = [bounds(true_outline(one.case)) for _, one in turns]
    heading("Variation", "AUC lost, BrEaST and BUSI457 pooled")
    for name, vary in VARIATIONS.items():

        def assess(n: int, vary=vary) -> sonotrace.Assessment:
            predictor, one = turns[n]
            with tempfile.NamedTemporaryFile(suffix=".bmp") as file:
                vary(Image.open(one.case.image).convert("L"), boxes[n]).save(file.name)
                return predictor.assess(file.name)

        after = before.answered_by(list(in_parallel(assess, range(len(turns)))))
        row(name, in_words(before.auc().minus(after.auc())))


def report_speed(model: Path, data: Path, took: Sequence[float], images: int) -> None:
    """Print the timings, given each fold's seconds and the number of images in its training."""
    times = speed.time_prediction(model, data)
    ours, theirs = np.median(took), speed.resnet_training(images)
    heading("", "sonotrace", "ResNet-50", "Times as fast")
    row("Seconds to train a fold", f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}")
    ours, theirs = times[speed.API][1], times[speed.RESNET][1]
    row("Images per second", f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}")
    size = sum(file.stat().st_size for file in model.iterdir())
    row("MB in a model folder", f"{size / 1e6:.1f}", "", "")


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("bus_bra", "breast", "busi"):
        parser.add_argument(name, type=Path, help="the data set's folder")
    parser.add_argument("listing", type=Path, help="BUSI's dataset_comment_list.csv")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the five models")
    parser.add_argument("--recipe", default="default")
    given = parser.parse_args()
    given.out.mkdir(exist_ok=True)
    models = [given.out / f"fold{fold}" for fold in FOLDS]
    took = [trained(given.bus_bra, given.recipe, models[fold - 1], fold) for fold in FOLDS]
    predictors = list(map(sonotrace.Predictor, models))

    home, breast, busi = (
        take_in(data, None, keep_examples=False).cases
        for data in (given.bus_bra, given.breast, given.busi)
    )
    report_folds(
        [
            one
            for fold, predictor in zip(FOLDS, predictors, strict=True)
            for one in score(predictor, [case for case in home if case.fold == fold], fold)
        ]
    )
    elsewhere = {
        "BrEaST": [case for case in breast if case.label is not Label.NORMAL],
        "BUSI457": busi457(busi, given.listing),
    }
    sets = {name: [examined(p, cases) for p in predictors] for name, cases in elsewhere.items()}
    report_elsewhere(sets)
    normal = [case for case in busi if case.label is Label.NORMAL]
    statuses = [one.answer.status for p in predictors for one in score(p, normal)]
    row(
        "Normal images that are `no_mass`",
        "",
        f"{statuses.count(Status.NO_MASS) / len(statuses):.2f}",
    )
    report_concepts(sets["BrEaST"])
    report_robustness(predictors, [a + b for a, b in zip(*sets.values(), strict=True)])
    report_speed(models[0], given.bus_bra, took, len(home) * 4 // 5)


if __name__ == "__main__":
    main()
