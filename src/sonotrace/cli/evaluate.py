"""`sonotrace evaluate`."""

from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def evaluate(
    data: options.Data,
    model: options.Model,
    out: options.ReportFolder,
    fold: Annotated[int | None, typer.Option(help="Score only this fold.")] = None,
    labels: options.Labels = None,
    reports: options.Reports = None,
    label_map: options.LabelMap = None,
    column: options.Columns = None,
    sheet: options.Sheets = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score a model on labelled images of patients that it has not seen."""
    reading = options.reading(labels, reports, label_map, column, sheet)
    result = sonotrace.evaluate(data, model, out, fold=fold, options=reading, overwrite=overwrite)
    options.finish(result.unreadable)
