"""BUS-BRA (Gómez-Flores et al., Medical Physics 2024).

Its `Side` is the half of a split screen and not the breast, and its `valid_j` columns split
patients, so neither is read.
"""

from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.reading.layouts.folders import is_scan
from sonotrace.cohort.reading.layouts.layout import Layout, read_published
from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.reading.table import list_cases
from sonotrace.cohort.tables.rows import Row

NAME = "BUS-BRA"


def _read(root: Path) -> Listing:
    table = read_published(
        root / "bus_data.csv",
        image="ID",
        label="Pathology",
        patient="Case",
        scanner="Device",
        birads="BIRADS",
    )
    folds = {}
    if (split := root / "5-fold-cv.csv").exists():
        listed = read_published(split, image="ID", fold="kFold").rows
        folds = {row["image"]: row["fold"] for row in listed}
    rows = [
        Row(
            row.number,
            {
                **row.cells,
                "image": f"Images/{row['image']}.png",
                "mask": f"Masks/{row['image'].replace('bus', 'mask')}.png",
                "fold": folds.get(row["image"], ""),
            },
        )
        for row in table.rows
    ]
    return list_cases(replace(table, rows=rows), root, NAME)


LAYOUT = Layout(NAME, lambda folder: (folder / "bus_data.csv").is_file(), _read, is_scan)
