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
from sonotrace.jobs.train import carry_out
from sonotrace.progress import log
from sonotrace.storage import claim_folder
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import Recipe, read_recipe


def crossval(
    data: Paths,
    out: AnyPath,
    *,
    recipe: Recipe | AnyPath = "default",
    epochs: int | None = None,
    seed: int = 0,
    encoder_weights: AnyPath | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Evaluated:
    """Train a model for each fold, and score every case with the one that held it out.

    The arguments are `train`'s, and `out` is as for `evaluate`. After an interruption, the same
    call continues.
    """
    out = as_output(out)
    chosen = read_recipe(recipe, epochs, encoder_weights)
    claim_folder(out, REPORT_FILES, overwrite=overwrite)
    cohort = take_in(data, options, keep_examples=True)
    folds = assign_folds(cohort.cases)
    numbers = sorted(set(folds.values()))
    if len(numbers) < 2:
        raise SonotraceError("All cases are in one fold. Give two or more, or no fold column.")
    # Every fold is planned first, so that one that cannot be trained is found at once.
    plans = {fold: make_plan(cohort, chosen, seed, fold) for fold in numbers}
    workshop = out.resolve().with_name(f"{out.resolve().name}.{plans[numbers[0]].key}.unfinished")
    claim_folder(workshop, (), overwrite=True)
    scored: list[Scored] = []
    for turn, (fold, plan) in enumerate(plans.items(), start=1):
        log.info("Fold %d (%d of %d).", fold, turn, len(plans))
        model = workshop / f"{fold}-{plan.key}"
        if not model.exists():
            carry_out(plan, model, overwrite=True)
        scored += score(Predictor(model), [c for c in cohort.cases if folds[c] == fold], fold)
    result = publish(Run(tuple(scored), {}, cohort.findings), out, overwrite=overwrite)
    shutil.rmtree(workshop)
    return result
