"""`sonotrace demo`."""

from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.evaluation.report import REPORT_FILES
from sonotrace.inference.seen import claim_model
from sonotrace.jobs.evaluate import Evaluated, evaluate
from sonotrace.jobs.paths import AnyPath, as_output
from sonotrace.jobs.predict import predict
from sonotrace.jobs.train import train
from sonotrace.progress import log
from sonotrace.storage import claim_file, claim_folder, staged_folder
from sonotrace.training.team import require_alone


def demo(out: AnyPath = "demo", *, overwrite: bool = False) -> Evaluated:
    """Train on synthetic phantoms, then predict and evaluate on new ones. Needs no network."""
    require_alone("demo")
    out = as_output(out)
    phantoms, model = out / "phantoms", out / "model"
    predictions, report = out / "predictions.csv", out / "report"
    claim_model(model, overwrite=overwrite)
    claim_file(predictions, overwrite=overwrite)
    claim_folder(report, REPORT_FILES, overwrite=overwrite)
    log.info("Drawing synthetic phantoms. They show how sonotrace works, not how well.")
    with staged_folder(phantoms, (), overwrite=overwrite) as folder:
        write_phantoms(folder / "train", patients=range(1, 101))
        write_phantoms(folder / "test", patients=range(161, 221))
    train(phantoms / "train", model, recipe="demo", overwrite=overwrite)
    predict(phantoms / "test" / "images", model, predictions, overwrite=overwrite)
    log.info("Wrote %s.", predictions)
    return evaluate(phantoms / "test", model, report, overwrite=overwrite)
