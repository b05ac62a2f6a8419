"""`sonotrace evaluate`."""

from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options
from sonotrace.cli.reading import reads_data
from sonotrace.cohort.tables.options import ReadOptions


@reads_data
def evaluate(
    data: options.Data,
    reading: ReadOptions,
    out: options.ReportFolder,
    model: options.Model = None,
    fold: Annotated[int | None, typer.Option(help="Score only this fold.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score a model on labelled images of patients that it has not seen."""
    result = sonotrace.evaluate(data, model, out, fold=fold, options=reading, overwrite=overwrite)
    options.finish(result.unreadable)
