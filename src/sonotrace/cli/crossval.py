"""`sonotrace crossval`."""

import sonotrace
from sonotrace.cli import options


def crossval(
    data: options.Data,
    out: options.ReportFolder,
    recipe: options.RecipeName = "default",
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    encoder_weights: options.EncoderWeights = None,
    labels: options.Labels = None,
    reports: options.Reports = None,
    label_map: options.LabelMap = None,
    column: options.Columns = None,
    sheet: options.Sheets = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train and score on every fold. If it is interrupted, run the same command again."""
    result = sonotrace.crossval(
        data,
        out,
        recipe=recipe,
        epochs=epochs,
        seed=seed,
        encoder_weights=encoder_weights,
        options=options.reading(labels, reports, label_map, column, sheet),
        overwrite=overwrite,
    )
    options.finish(result.unreadable)
