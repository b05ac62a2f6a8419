"""`sonotrace train`."""

from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options
from sonotrace.cli.reading import reads_data
from sonotrace.cohort.tables.options import ReadOptions


@reads_data
def train(
    data: options.Data,
    reading: ReadOptions,
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    hold_out_fold: Annotated[int | None, typer.Option(help="A fold to keep for evaluate.")] = None,
    recipe: options.RecipeName = "default",
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    start_from: options.StartFrom = None,
    encoder_weights: options.EncoderWeights = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train and calibrate a model. If it is interrupted, run the same command again."""
    trained = sonotrace.train(
        data,
        out,
        recipe=recipe,
        epochs=epochs,
        seed=seed,
        hold_out_fold=hold_out_fold,
        start_from=start_from,
        encoder_weights=encoder_weights,
        options=reading,
        overwrite=overwrite,
    )
    options.finish(trained.unreadable)
