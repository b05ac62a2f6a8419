"""`sonotrace evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.loading import LoadedCohort, lost_files
from sonotrace.cohort.splits import split_fold
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.evaluation.metrics import Metrics
from sonotrace.evaluation.report import REPORT_FILES, write_report
from sonotrace.evaluation.scored import Run, Scored
from sonotrace.inference.assessment import Status
from sonotrace.inference.card import ModelCard, model_folder
from sonotrace.inference.predictor import Predictor
from sonotrace.inference.seen import seen_cases
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.paths import AnyPath, Paths, as_output
from sonotrace.progress import count, log, track
from sonotrace.storage import claim_folder, staged_folder


@dataclass(frozen=True)
class Evaluated:
    """A written report, its numbers, and the files that could not be read."""

    folder: Path
    metrics: Metrics
    unreadable: tuple[Path, ...]


def evaluate(
    data: Paths,
    model: AnyPath | None = None,
    out: AnyPath = "report",
    *,
    fold: int | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Evaluated:
    """Score a model on labelled images, leaving out any patient that it has seen.

    Args:
        data: One or more data sets.
        model: A model folder. None is the ready-made model.
        out: The folder for `metrics.json`, `predictions.csv`, `report.html` and the figures.
        fold: Score only this fold.
        options: How to read the data.
        overwrite: Whether a report at `out` may be replaced.
    """
    model, out = model_folder(model), as_output(out)
    claim_folder(out, REPORT_FILES, overwrite=overwrite)
    predictor = Predictor(model)
    cohort = take_in(data, options, keep_examples=False)
    cases = cohort.cases if fold is None else split_fold(cohort.cases, fold)[1]
    unseen, seen = unseen_cases(model, predictor.card, cohort, cases)
    if any(seen.values()) and all(case.label is Label.NORMAL for case in unseen):
        raise SonotraceError(
            "The model has seen every one of these masses, so none can be scored. Evaluate on "
            "other data, train with --hold-out-fold, or use `sonotrace crossval`."
        )
    left_out = {"in another fold": len(cohort.cases) - len(cases), **seen}
    return publish(
        Run(score(predictor, unseen), left_out, cohort.findings), out, overwrite=overwrite
    )


def unseen_cases(
    model: Path, card: ModelCard, cohort: LoadedCohort, cases: Sequence[Case]
) -> tuple[list[Case], dict[str, int]]:
    """Return those of `cases` that are new to a model, and how many are not, by reason."""
    images, patients = seen_cases(model, card, cohort)
    seen = {
        "learned or calibrated from": len(images.intersection(cases)),
        "of a patient that the model has seen": len(patients.intersection(cases)),
    }
    for reason, number in seen.items():
        if number:
            log.warning("Leaving out %s %s.", count(number, "image"), reason)
    return [case for case in cases if case not in images and case not in patients], seen


def score(
    predictor: Predictor, cases: Sequence[Case], fold: int | None = None
) -> tuple[Scored, ...]:
    """Assess cases from their images alone."""
    answers = track(predictor.assess_all(case.image for case in cases), "Assessing", len(cases))
    return tuple(Scored(case, answer, fold) for case, answer in zip(cases, answers, strict=True))


def publish(run: Run, out: Path, *, overwrite: bool) -> Evaluated:
    """Write a run's report."""
    lost = [scored for scored in run.scored if scored.answer.status is Status.UNREADABLE]
    if len(lost) == len(run.scored):
        raise SonotraceError(f"No image could be read. {lost[0].case.image}: {lost[0].answer.note}")
    with staged_folder(out, REPORT_FILES, overwrite=overwrite) as folder:
        metrics = write_report(run, folder)
    log.info("%s", metrics.headline())
    log.info("Wrote %s.", out / "report.html")
    unreadable = {*lost_files(run.findings), *(scored.case.image for scored in lost)}
    return Evaluated(out, metrics, tuple(sorted(unreadable)))
