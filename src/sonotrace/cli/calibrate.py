"""`sonotrace calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options
from sonotrace.cli.reading import reads_data
from sonotrace.cohort.tables.options import ReadOptions


@reads_data
def calibrate(
    data: options.Data,
    reading: ReadOptions,
    out: Annotated[Path, typer.Option(help="The new model folder.")],
    model: options.Model = None,
    sensitivity: Annotated[
        float | None,
        typer.Option(help="The share of cancers to catch.", show_default="the recipe's"),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Adapt a model's probability and threshold to a new site, from its labelled cases."""
    result = sonotrace.calibrate(
        data, model, out, sensitivity=sensitivity, options=reading, overwrite=overwrite
    )
    options.finish(result.unreadable)
