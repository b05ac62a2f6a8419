"""`sonotrace crossval`."""

import sonotrace
from sonotrace.cli import options
from sonotrace.cli.reading import reads_data
from sonotrace.cohort.tables.options import ReadOptions


@reads_data
def crossval(
    data: options.Data,
    reading: ReadOptions,
    out: options.ReportFolder,
    recipe: options.RecipeName = "default",
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    start_from: options.StartFrom = None,
    encoder_weights: options.EncoderWeights = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train and score on every fold. If it is interrupted, run the same command again."""
    result = sonotrace.crossval(
        data,
        out,
        recipe=recipe,
        epochs=epochs,
        seed=seed,
        start_from=start_from,
        encoder_weights=encoder_weights,
        options=reading,
        overwrite=overwrite,
    )
    options.finish(result.unreadable)
