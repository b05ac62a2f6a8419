"""`sonotrace check`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def check(
    data: options.Data,
    out: Annotated[Path, typer.Option(help="The folder for the cohort and the findings.")],
    labels: options.Labels = None,
    reports: options.Reports = None,
    label_map: options.LabelMap = None,
    column: options.Columns = None,
    sheet: options.Sheets = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write the cohort as it was understood, and a page of what is wrong with it."""
    reading = options.reading(labels, reports, label_map, column, sheet)
    options.finish(sonotrace.check(data, out, options=reading, overwrite=overwrite).unreadable)
