"""Benign or malignant, from breast ultrasound, explained in BI-RADS terms.

Names are imported on first use, so that predicting never waits for PyTorch.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Both libraries report usage by default, and read these switches once, as they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# Some mirrors set these to years, to mean "no limit". Past 24 days, every download overflows.
_DAY = 24 * 60 * 60
for _limit in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if (_seconds := os.environ.get(_limit, "")).isdecimal() and int(_seconds) > _DAY:
        os.environ[_limit] = str(_DAY)

if TYPE_CHECKING:
    from sonotrace.cohort.tables.options import ReadOptions as ReadOptions
    from sonotrace.errors import SonotraceError as SonotraceError
    from sonotrace.inference.assessment import Assessment as Assessment
    from sonotrace.inference.predictor import Predictor as Predictor
    from sonotrace.jobs.calibrate import calibrate as calibrate
    from sonotrace.jobs.check import check as check
    from sonotrace.jobs.compare import compare as compare
    from sonotrace.jobs.crossval import crossval as crossval
    from sonotrace.jobs.demo import demo as demo
    from sonotrace.jobs.evaluate import evaluate as evaluate
    from sonotrace.jobs.export import export as export
    from sonotrace.jobs.listen import listen as listen
    from sonotrace.jobs.predict import predict as predict
    from sonotrace.jobs.train import train as train
    from sonotrace.service.server import serve as serve
    from sonotrace.study.job import run_study as run_study
    from sonotrace.training.recipe import Recipe as Recipe

_HOMES = {
    "Assessment": "inference.assessment",
    "Predictor": "inference.predictor",
    "ReadOptions": "cohort.tables.options",
    "Recipe": "training.recipe",
    "SonotraceError": "errors",
    "calibrate": "jobs.calibrate",
    "check": "jobs.check",
    "compare": "jobs.compare",
    "crossval": "jobs.crossval",
    "demo": "jobs.demo",
    "evaluate": "jobs.evaluate",
    "export": "jobs.export",
    "listen": "jobs.listen",
    "predict": "jobs.predict",
    "run_study": "study.job",
    "serve": "service.server",
    "train": "jobs.train",
}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'sonotrace' has no attribute {name!r}")
        return getattr(import_module(f"sonotrace.{_HOMES[name]}"), name)
