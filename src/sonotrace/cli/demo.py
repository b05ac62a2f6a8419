"""`sonotrace demo`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("demo"),
    overwrite: options.Overwrite = False,
) -> None:
    """Train, predict and evaluate on synthetic phantoms. Needs no data and no network."""
    sonotrace.demo(out, overwrite=overwrite)
