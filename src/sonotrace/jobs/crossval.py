"""`sonotrace crossval`."""

import shutil

from sonotrace.cohort.splits import assign_folds
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.evaluation.report import REPORT_FILES
from sonotrace.evaluation.scored import Run, Scored
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.evaluate import Evaluated, publish, score
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.paths import AnyPath, Paths, as_output
from sonotrace.jobs.start import Start
from sonotrace.jobs.train import carry_out
from sonotrace.progress import count, log
from sonotrace.storage import claim_folder
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import Recipe
from sonotrace.training.team import require_alone


def crossval(
    data: Paths,
    out: AnyPath,
    *,
    recipe: Recipe | AnyPath = "default",
    epochs: int | None = None,
    seed: int = 0,
    start_from: AnyPath | None = None,
    encoder_weights: AnyPath | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Evaluated:
    """Train a model for each fold, and score every case with the one that held it out.

    The arguments are `train`'s, and `out` is as for `evaluate`. After an interruption, the same
    call continues. Patients whom the model of `start_from` has seen are not scored.
    """
    require_alone("crossval")
    out = as_output(out)
    start = Start.read(start_from, recipe, epochs, encoder_weights)
    claim_folder(out, REPORT_FILES, overwrite=overwrite)
    cohort = take_in(data, options, keep_examples=True)
    folds = assign_folds(cohort.cases)
    if len(set(folds.values())) < 2:
        raise SonotraceError("All cases are in one fold. Give two or more, or no fold column.")
    source = start.source(cohort)
    unseen = [case for case in cohort.cases if not (source and case in source.seen)]
    left_out = {}
    if seen := len(cohort.cases) - len(unseen):
        left_out["of a patient that the starting model has seen"] = seen
        log.warning(
            "Not scoring %s of patients that %s has seen.", count(seen, "image"), start_from
        )
    if not unseen:
        raise SonotraceError(f"{start_from} has seen every one of these patients. Give other data.")
    numbers = sorted({folds[case] for case in unseen})
    # Every fold is planned first, so that one that cannot be trained is found at once.
    plans = {fold: make_plan(cohort, start.recipe, seed, fold, source) for fold in numbers}
    workshop = out.resolve().with_name(f"{out.resolve().name}.{plans[numbers[0]].key}.unfinished")
    claim_folder(workshop, (), overwrite=True)
    scored: list[Scored] = []
    for turn, (fold, plan) in enumerate(plans.items(), start=1):
        log.info("Fold %d (%d of %d).", fold, turn, len(plans))
        model = workshop / f"{fold}-{plan.key}"
        if not model.exists():
            carry_out(plan, model, overwrite=True)
        scored += score(Predictor(model), [c for c in unseen if folds[c] == fold], fold)
    result = publish(Run(tuple(scored), left_out, cohort.findings), out, overwrite=overwrite)
    shutil.rmtree(workshop)
    return result
