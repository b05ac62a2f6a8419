"""The cohort table: a row for each image, in and out."""

import os
from collections.abc import Iterable
from pathlib import Path

from sonotrace.cohort.case import Case, Cohort, Finding
from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.reading.records import read_records, stated, unlabelled
from sonotrace.cohort.tables.columns import COHORT_COLUMNS, COLUMNS
from sonotrace.cohort.tables.files import MASK_SEPARATOR, find_files, is_file
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.cohort.tables.rows import Table, read_rows
from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS
from sonotrace.storage import write_csv

NEEDS = (["image"], ["label"])


def read_table(path: Path, options: ReadOptions) -> Listing:
    """Read a table whose files are named relative to it."""
    table = read_rows(path, COLUMNS, NEEDS, options)
    home = path.parent.resolve()
    return list_cases(table, home, str(home), options.label_map)


def list_cases(table: Table, home: Path, dataset: str, label_map: Path | None = None) -> Listing:
    """Make a case of each row that has an image and a label."""
    records = read_records(table, home, label_map)
    files = find_files(table, "image", [stated(row["image"]) for row in table.rows], home)
    cases, reports, empty = [], [], []
    for record, images in zip(records, files, strict=True):
        if record.label and images:
            cases.append(record.case(images[0], record.label, dataset))
            reports += [(images[0], record.report)] if record.report else []
        elif record.label:
            empty.append(record.number)
    if not cases:
        raise SonotraceError(f"{table.path} has no row with an image and a label. Fill them in.")
    if not any(is_file(case.image) for case in cases):
        raise SonotraceError(
            f"{table.path}: none of the images that it lists exists. Paths are taken from {home}: "
            "put the table beside its images, or give their folder and add the table with --labels."
        )
    findings = [*table.findings, *unlabelled(table, records)]
    if empty:
        message = f"{table.at(*empty)}: left out, because the image cell is empty. Fill it in."
        findings.append(Finding("empty_image", message, rows=len(empty)))
    return Listing(cases, findings, reports)


def write_cohort(cohort: Cohort, path: Path, home: Path) -> None:
    """Write the cohort to `path`, naming files relative to `home`, where the table will lie."""
    home = home.resolve()
    write_csv(path, COHORT_COLUMNS, (_row(case, home) for case in cohort.cases))


def _row(case: Case, home: Path) -> dict[str, object]:
    return {
        "image": _relative([case.image], home),
        "label": case.label.value,
        "patient": case.patient,
        "group": case.group or case.stated_group,
        "dataset": case.dataset,
        "site": case.site,
        "scanner": case.scanner,
        "fold": case.fold,
        "mask": _relative(case.masks, home),
        "box": " ".join(str(side).removesuffix(".0") for side in case.box or ()),
        "birads": case.birads,
        **{name: CONCEPTS[name].write(said) for name, said in case.descriptors.items()},
    }


def _relative(files: Iterable[Path], home: Path) -> str:
    return MASK_SEPARATOR.join(
        Path(os.path.relpath(file, home) if file.drive in {"", home.drive} else file).as_posix()
        for file in files
    )
