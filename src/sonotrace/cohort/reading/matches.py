"""A sheet's rows matched to images, and the findings about those that did not match."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sonotrace.cohort.case import Finding
from sonotrace.cohort.reading.records import Record, stated
from sonotrace.cohort.reading.register import Match, Register
from sonotrace.cohort.tables.files import match_names
from sonotrace.cohort.tables.rows import Table
from sonotrace.imaging import Tags
from sonotrace.progress import count

KEYS = ["accession", "patient", "image"]
"""The columns by which a sheet can be joined."""


def register_of(
    records: Sequence[Record], images: Mapping[Path, Tags], *, are_reports: bool = False
) -> Register:
    """Index a sheet's rows by whom they are about."""
    rows = [Tags(patient=row.patient, accession=row.accession, side=row.side) for row in records]
    return Register(rows, images.values(), are_reports=are_reports)


def match_rows(table: Table, register: Register, images: Mapping[Path, Tags]) -> dict[Path, Match]:
    """Match each image to the rows that name its file or, failing that, to those its tags fit."""
    cells = [stated(row["image"]) for row in table.rows]
    rows: dict[Path, list[int]] = defaultdict(list)
    shared: set[Path] = set()
    for at, files in enumerate(match_names(cells, list(images)) if any(cells) else ()):
        shared.update(files if files[1:] else ())
        for file in files:
            rows[file].append(at)

    def match(image: Path) -> Match:
        if image in rows:
            refusal = "several images have that name. Give the folder as well."
            return Match(tuple(rows[image]), refusal if image in shared else None)
        by_tags = register.match(images[image])
        return Match() if all(cells[at] for at in by_tags.rows) else by_tags

    return {image: match(image) for image in images}


def refusals(kind: str, matches: Mapping[Path, Match], where: Callable[..., str]) -> list[Finding]:
    """Report, row by row, the images that were refused. `where` names rows by their places."""
    refused: dict[Match, list[Path]] = defaultdict(list)
    for image, match in matches.items():
        if match.refusal:
            refused[match].append(image)
    return [
        Finding(
            kind,
            f"{where(*match.rows)}: not joined to {count(len(images), 'image')}, "
            f"because {match.refusal}",
            tuple(images),
        )
        for match, images in refused.items()
    ]


def unmatched(
    kind: str, register: Register, matches: Mapping[Path, Match], where: Callable[..., str]
) -> list[Finding]:
    """Report the rows that fit no image."""
    places = {*range(len(register))}.difference(*{match.rows for match in matches.values()})
    if not places:
        return []
    message = f"{where(*places)}: no image fits. Check the accession number, patient id and side."
    if near := register.nearly_matches() & places:
        message += (
            f" {where(*near)}: an id differs from an image's only in leading zeros or punctuation, "
            "which spreadsheets change. Export the sheet again with that column formatted as text."
        )
    return [Finding(kind, message, rows=len(places))]
