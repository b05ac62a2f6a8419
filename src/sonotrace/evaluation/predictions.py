"""`predictions.csv` of a report: each answer beside its truth."""

import hashlib
from pathlib import Path

from sonotrace.evaluation.scored import Run, Scored
from sonotrace.inference.assessment import prediction_columns
from sonotrace.storage import write_csv

PREDICTIONS = "predictions.csv"


def write_predictions(run: Run, folder: Path) -> None:
    """Write a row for every image that was given to a model."""
    cards = run.cards
    columns = [*prediction_columns(*cards.values()), "label", "patient"]
    columns += ["fold"] if None not in cards else []
    columns += ["group", "threshold", "checksum"]
    write_csv(folder / PREDICTIONS, columns, map(_row, run.scored))


def _row(one: Scored) -> dict[str, object]:
    return {
        "image": str(one.case.image),
        **one.answer.row(),
        "label": one.case.label.value,
        "patient": one.case.patient,
        **({} if one.fold is None else {"fold": one.fold}),
        "group": one.case.group,
        "threshold": round(one.answer.card.threshold, 6),
        "checksum": _checksum(one.case.image),
    }


def _checksum(image: Path) -> str:
    """Tell a file by its bytes, so that runs can be paired wherever the data lay."""
    try:
        with image.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except OSError:
        return ""
