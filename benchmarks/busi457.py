"""Write BUSI457 as a table: one image of each scan to which the published list has no objection."""

import argparse
import csv
from collections.abc import Iterable
from pathlib import Path

from sonotrace.cohort.case import Case, Cohort, Label
from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.cohort.reading.table import write_cohort
from sonotrace.storage import claim_file


def busi457(cases: Iterable[Case], listing: Path) -> tuple[Case, ...]:
    """Choose from BUSI's cases."""
    with listing.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter=";") if not row["Objection"]]
    first = {row["Filename"].strip("{}").split("&")[0] for row in rows}
    return tuple(c for c in cases if c.image.stem in first and c.label is not Label.NORMAL)


def main() -> None:
    """Write the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("busi", type=Path, help="BUSI's folder")
    parser.add_argument("listing", type=Path, help="dataset_comment_list.csv")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    claim_file(given.out, overwrite=False)
    kept = busi457(read_cohort([given.busi]).cases, given.listing)
    write_cohort(Cohort(kept), given.out, home=given.out.parent)


if __name__ == "__main__":
    main()
