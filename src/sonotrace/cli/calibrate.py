"""`sonotrace calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def calibrate(
    data: options.Data,
    model: options.Model,
    out: Annotated[Path, typer.Option(help="The new model folder.")],
    sensitivity: Annotated[
        float | None,
        typer.Option(help="The share of cancers to catch.", show_default="the recipe's"),
    ] = None,
    labels: options.Labels = None,
    reports: options.Reports = None,
    label_map: options.LabelMap = None,
    column: options.Columns = None,
    sheet: options.Sheets = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Adapt a model's probability and threshold to a new site, from its labelled cases."""
    reading = options.reading(labels, reports, label_map, column, sheet)
    result = sonotrace.calibrate(
        data, model, out, sensitivity=sensitivity, options=reading, overwrite=overwrite
    )
    options.finish(result.unreadable)
