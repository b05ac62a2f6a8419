"""`sonotrace check`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options
from sonotrace.cli.reading import reads_data
from sonotrace.cohort.tables.options import ReadOptions


@reads_data
def check(
    data: options.Data,
    reading: ReadOptions,
    out: Annotated[Path, typer.Option(help="The folder for the cohort and the findings.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Write the cohort as it was understood, and a page of what is wrong with it."""
    options.finish(sonotrace.check(data, out, options=reading, overwrite=overwrite).unreadable)
