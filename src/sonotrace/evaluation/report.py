"""The folder that `evaluate` and `crossval` write."""

from pathlib import Path

from sonotrace.evaluation.metrics import Metrics, measure
from sonotrace.evaluation.predictions import PREDICTIONS, write_predictions
from sonotrace.evaluation.scored import Run
from sonotrace.pages import write_page

METRICS = "metrics.json"
REPORT = "report.html"
REPORT_FILES = (METRICS, PREDICTIONS, REPORT)


def write_report(run: Run, folder: Path) -> Metrics:
    """Write `REPORT_FILES` into a folder that exists."""
    metrics = measure(run)
    (folder / METRICS).write_text(metrics.model_dump_json(indent=2) + "\n", encoding="utf-8")
    write_predictions(run, folder)
    write_page(folder / REPORT, "sonotrace.evaluation", REPORT, metrics=metrics)
    return metrics
