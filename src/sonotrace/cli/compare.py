"""`sonotrace compare`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def compare(
    run_a: Annotated[Path, typer.Argument(help="A folder that evaluate or crossval wrote.")],
    run_b: Annotated[Path, typer.Argument(help="Another, on the same cases.")],
    out: Annotated[Path | None, typer.Option(help="A JSON file for the numbers.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Give the paired differences between two runs on the same cases, with their intervals."""
    print(sonotrace.compare(run_a, run_b, out, overwrite=overwrite).table())
