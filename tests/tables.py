"""Reading and rewriting the phantoms' tables."""

import csv


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def phantom_rows(folder):
    """The rows of a phantom cohort, with paths that hold from any folder."""
    rows = read_rows(folder / "cohort.csv")
    return [row | {key: str(folder / row[key]) for key in ("image", "mask")} for row in rows]


def write_table(path, rows, without=()):
    columns = [key for key in dict.fromkeys(k for row in rows for k in row) if key not in without]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path
