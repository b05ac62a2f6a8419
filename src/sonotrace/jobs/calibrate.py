"""`sonotrace calibrate`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.case import Label
from sonotrace.cohort.loading import lost_files
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.inference.assessment import Status
from sonotrace.inference.card import MODEL_FILES, ModelCard, model_folder
from sonotrace.inference.predictor import Predictor
from sonotrace.inference.seen import claim_model, extend_seen, staged_model
from sonotrace.jobs.evaluate import score, unseen_cases
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.paths import AnyPath, Paths, as_output
from sonotrace.progress import count, log
from sonotrace.training.calibration import Assurance, recalibrated, require_enough


@dataclass(frozen=True)
class Calibrated:
    """A new model, how sure its sensitivity is, and the files that could not be read."""

    folder: Path
    card: ModelCard
    sensitivity: Assurance
    unreadable: tuple[Path, ...]


def calibrate(
    data: Paths,
    model: AnyPath | None = None,
    out: AnyPath = "calibrated",
    *,
    sensitivity: float | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Calibrated:
    """Refit a model's probability and threshold on local patients that it has not seen.

    Args:
        data: Labelled cases from the new site, in the mix of benign and malignant that it sees.
        model: A model folder, which is left as it is. None is the ready-made model.
        out: The new model folder.
        sensitivity: The share of cancers to catch, in place of the recipe's.
        options: How to read the data.
        overwrite: Whether a model at `out` may be replaced.
    """
    model, out = model_folder(model), as_output(out)
    if out.resolve() == model.resolve():
        raise SonotraceError(f"{out} is the model itself. Give --out a new folder.")
    claim_model(out, overwrite=overwrite)
    predictor = Predictor(model)
    target = _target(predictor.card, sensitivity)
    cohort = take_in(data, options, keep_examples=False)
    unseen, _ = unseen_cases(model, predictor.card, cohort, cohort.cases)
    masses = [case for case in unseen if case.label is not Label.NORMAL]
    if normal := len(unseen) - len(masses):
        log.info("Leaving out %s, with no mass to calibrate on.", count(normal, "normal image"))
    require_enough(masses, target)
    scored = score(predictor, masses)
    read = {one.case: one.answer for one in scored if one.answer.status is not Status.UNREADABLE}
    card, assurance = recalibrated(predictor.card, read, target)
    with staged_model(out, overwrite=overwrite) as (folder, patients):
        for name in MODEL_FILES:
            shutil.copyfile(model / name, folder / name)
        card.write(folder)
        prints = [pane for case in read for pane in cohort.fingerprints.get(case, ())]
        extend_seen(model, card, read, prints, folder, patients)
    for note in card.training.notes:
        log.warning("%s", note)
    log.info("Wrote %s. Its threshold is %.3f.", out, card.threshold)
    return Calibrated(out, card, assurance, lost_files(cohort.findings))


def _target(card: ModelCard, sensitivity: float | None) -> float:
    target = card.recipe.get("sensitivity") if sensitivity is None else sensitivity
    if not isinstance(target, float) or not 0 < target < 1:
        raise SonotraceError("Give --sensitivity a share between 0 and 1, such as 0.9.")
    return target
