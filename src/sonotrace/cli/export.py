"""`sonotrace export`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def export(
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")],
    model: options.Model = None,
    check_on: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="IMAGE_OR_FOLDER",
            help="Scans on which the file must answer as the model does, besides phantoms.",
        ),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a model as one ONNX file, which needs ONNX Runtime and nothing else."""
    sonotrace.export(model, out, check_on=check_on or (), overwrite=overwrite)
