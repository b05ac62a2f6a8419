"""The one way from DATA to a cohort."""

import csv
from collections.abc import Sequence
from pathlib import Path

from python_calamine import CalamineWorkbook

from sonotrace.cohort.case import Case, Cohort, Label
from sonotrace.cohort.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, find_images
from sonotrace.lexicon import CONCEPTS, read_category

__all__ = ["ReadOptions", "find_scans", "read_cohort"]


def read_cohort(paths: Sequence[Path], options: ReadOptions = ReadOptions()) -> Cohort:  # noqa: B008
    """Read data sets and tables as one cohort."""
    return Cohort(tuple(case for path in paths for case in _cases(path.resolve())))


def find_scans(paths: Sequence[Path]) -> list[Path]:
    """List the images to assess, without masks."""
    return [file for file in find_images(paths) if file in paths or "mask" not in file.stem]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def _case(row: dict[str, str], home: Path, dataset: str, origin: str) -> Case:
    said = {name: concept.read(row.get(name, "")) for name, concept in CONCEPTS.items()}
    box = row.get("box", "").strip("[]").replace(",", " ").split()
    return Case(
        home / row["image"],
        Label(row["label"]),
        dataset,
        origin,
        patient=row.get("patient") or None,
        scanner=row.get("scanner") or None,
        site=row.get("site") or None,
        fold=int(row["fold"]) if row.get("fold") else None,
        masks=(home / row["mask"],) if row.get("mask") else (),
        box=Box(*map(float, box)) if box else None,
        birads=read_category(row.get("birads", "")),
        descriptors={name: descriptor for name, descriptor in said.items() if descriptor},
    )


def _cases(path: Path) -> list[Case]:
    if path.is_file():
        rows, home, dataset = _rows(path), path.parent, str(path.parent)
    elif (path / "bus_data.csv").exists():
        folds = {row["ID"]: row["kFold"] for row in _rows(path / "5-fold-cv.csv")}
        home, dataset = path, "BUS-BRA"
        rows = [
            {
                "image": f"Images/{row['ID']}.png",
                "mask": f"Masks/{row['ID'].replace('bus', 'mask')}.png",
                "label": row["Pathology"],
                "patient": row["Case"],
                "fold": folds[row["ID"]],
                "scanner": row["Device"],
                "birads": row["BIRADS"],
            }
            for row in _rows(path / "bus_data.csv")
        ]
    elif books := sorted(path.glob("BrEaST*.xlsx")):
        sheet = CalamineWorkbook.from_path(books[0]).get_sheet_by_index(0, load_merged_cells=False)
        header, *cells = ([str(cell) for cell in row] for row in sheet.to_python())
        names = {
            "caseid": "patient",
            "image_filename": "image",
            "mask_tumor_filename": "mask",
            "echogenicity": "echo_pattern",
            "classification": "label",
        }
        header = [names.get(name.lower(), name.lower()) for name in header]
        rows = [dict(zip(header, row, strict=True)) for row in cells]
        home, dataset = next(path.rglob("case001.png")).parent, "BrEaST"
    elif (path / "benign").is_dir():
        dataset = "BUSI" if any(path.glob("benign/benign (*).png")) else str(path)
        return [
            Case(file, label, dataset, file.name, masks=tuple(_masks(file)))
            for label in Label
            if (path / label).is_dir()
            for file in find_scans([path / label])
        ]
    else:
        raise SonotraceError(f"{path} is not a table or a known layout.")
    return [_case(row, home, dataset, f"{path.name}, row {n}") for n, row in enumerate(rows, 2)]


def _masks(image: Path) -> list[Path]:
    masks = (image.with_name(f"{image.stem}_mask{end}.png") for end in ("", "_1", "_2"))
    return [mask for mask in masks if mask.exists()]
