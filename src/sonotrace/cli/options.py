"""Arguments that several commands share, and the exit status that they share."""

from collections.abc import Sized
from pathlib import Path
from typing import Annotated

import typer

from sonotrace.progress import count, log

Data = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA",
        help="A table, a folder with benign/ and malignant/, or a public data set as published.",
    ),
]
Model = Annotated[
    Path | None,
    typer.Option(help="A folder that `sonotrace train` wrote.", show_default="the ready-made one"),
]
ReportFolder = Annotated[Path, typer.Option(help="The folder for the report and its numbers.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]

_TRAINING = "Training"
RecipeName = Annotated[
    str,
    typer.Option(
        help="default, fast, paper, demo, a TOML file, or a method: a name such as cbm, or "
        "module:Class.",
        rich_help_panel=_TRAINING,
    ),
]
Epochs = Annotated[
    int | None,
    typer.Option(
        min=1, help="Passes over the data, if not the recipe's.", rich_help_panel=_TRAINING
    ),
]
Seed = Annotated[
    int, typer.Option(min=0, help="The same seed gives the same model.", rich_help_panel=_TRAINING)
]
StartFrom = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL",
        help="A model folder to adapt, or ready for the ready-made model.",
        rich_help_panel=_TRAINING,
    ),
]
EncoderWeights = Annotated[
    Path | None,
    typer.Option(help="A timm weights file, in place of a download.", rich_help_panel=_TRAINING),
]


def finish(unreadable: Sized) -> None:
    """End with status 1 if the job was done without some of its files."""
    if len(unreadable):
        log.warning("%s could not be read.", count(len(unreadable), "file"))
        raise typer.Exit(1)
