"""BUS-UCLM: INFO.csv, images/ and masks/. The letters that begin a name are the patient."""

from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.reading.layouts.folders import is_scan
from sonotrace.cohort.reading.layouts.layout import Layout, read_published
from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.reading.table import list_cases
from sonotrace.cohort.tables.rows import Row

NAME = "BUS-UCLM"


def _holds(folder: Path) -> bool:
    return (folder / "INFO.csv").is_file() and any(folder.glob("images/????_[0-9]*.png"))


def _read(root: Path) -> Listing:
    table = read_published(root / "INFO.csv", image="Image", label="Label")
    rows = [Row(row.number, _cells(Path(row["image"]).stem, row["label"])) for row in table.rows]
    return list_cases(replace(table, rows=rows), root, NAME)


def _cells(name: str, label: str) -> dict[str, str]:
    return {
        "image": f"images/{name}.png",
        "label": label,
        "patient": name.partition("_")[0],
        "mask": "" if label.casefold() == "normal" else f"masks/{name}.png",
    }


LAYOUT = Layout(NAME, _holds, _read, is_scan)
