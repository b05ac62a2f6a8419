"""`sonotrace predict`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options


def predict(
    images: Annotated[
        list[Path], typer.Argument(metavar="IMAGE_OR_FOLDER", help="Pictures or DICOM files.")
    ],
    model: options.Model = None,
    out: Annotated[
        Path | None, typer.Option(help="The CSV file to write.", show_default="standard output")
    ] = None,
    dicom_out: Annotated[
        Path | None,
        typer.Option(help="A folder for a structured report and an overlay of each DICOM image."),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Assess images: a probability, a decision and BI-RADS descriptors for each."""
    from sonotrace.inference.assessment import Status

    statuses = sonotrace.predict(images, model, out, dicom_out=dicom_out, overwrite=overwrite)
    if unreadable := statuses[Status.UNREADABLE]:
        raise typer.Exit(2 if unreadable == statuses.total() else 1)
