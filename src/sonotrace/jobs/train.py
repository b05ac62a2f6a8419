"""`sonotrace train`."""

from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.loading import lost_files
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.inference.card import ModelCard
from sonotrace.inference.seen import claim_model, staged_model, write_patient_list
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.paths import AnyPath, Paths, as_output
from sonotrace.jobs.start import Start
from sonotrace.progress import log
from sonotrace.training.fit import fit, write_model
from sonotrace.training.plan import Plan, make_plan
from sonotrace.training.recipe import Recipe
from sonotrace.training.team import team, together


@dataclass(frozen=True)
class Trained:
    """A new model, and the files that training had to do without."""

    folder: Path
    card: ModelCard
    unreadable: tuple[Path, ...]


def train(
    data: Paths,
    out: AnyPath,
    *,
    recipe: Recipe | AnyPath = "default",
    epochs: int | None = None,
    seed: int = 0,
    hold_out_fold: int | None = None,
    start_from: AnyPath | None = None,
    encoder_weights: AnyPath | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Trained:
    """Train and calibrate a model. After an interruption, the same call continues.

    Under a launcher such as `torchrun`, the processes train one model, and the first writes it.

    Args:
        data: One or more data sets: public folders, class folders or tables.
        out: The model folder to write.
        recipe: A recipe, its name, or a TOML file.
        epochs: Passes over the data, in place of the recipe's.
        seed: The same seed and data give the same model.
        hold_out_fold: A fold to leave out, for `evaluate`.
        start_from: A model folder to adapt, or the string "ready" for the ready-made model.
        encoder_weights: A timm weights file, in place of a download.
        options: How to read the data.
        overwrite: Whether a model at `out` may be replaced.
    """
    out = as_output(out)
    with together() as processes:
        start = Start.read(start_from, recipe, epochs, encoder_weights)
        if start.model and start.model.resolve() == out.resolve():
            raise SonotraceError(f"{out} is the model to start from. Give --out a new folder.")
        processes.by_writer(lambda: claim_model(out, overwrite=overwrite))
        cohort = take_in(data, options, keep_examples=True)
        processes.require_same(len(cohort.examples))
        plan = make_plan(cohort, start.recipe, seed, hold_out_fold, start.source(cohort))
        processes.require_same(plan.key)
        card = carry_out(plan, out, overwrite=overwrite)
        log.info("Wrote %s. Its threshold is %.3f.", out, card.threshold)
    return Trained(out, card, lost_files(cohort.findings))


def carry_out(plan: Plan, out: Path, *, overwrite: bool) -> ModelCard:
    """Train to a plan, and write the model folder with its list of patients beside it."""
    if plan.course.preprocessing.zoom and not plan.course.recipe.wide_batch:
        raise SonotraceError(
            "With wide_batch = 0 the model would never learn to find a mass. "
            "Raise it, or set locate = false."
        )
    checkpoint = out.resolve().with_name(f"{out.resolve().name}.{plan.key}.checkpoint")
    network = fit(plan, checkpoint)

    def write() -> ModelCard:
        earlier = plan.source.patients if plan.source else None
        with staged_model(out, overwrite=overwrite) as (folder, patients):
            card = write_model(network, plan, folder)
            write_patient_list(patients, card, plan.seen, earlier)
        checkpoint.unlink(missing_ok=True)
        return card

    return team().by_writer(write)
