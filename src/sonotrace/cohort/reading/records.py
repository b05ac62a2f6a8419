"""What each row of a table says, checked cell by cell."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from sonotrace.cohort.case import Case, Finding, Label
from sonotrace.cohort.reading.identity import read_id, read_side
from sonotrace.cohort.reading.listing import Source
from sonotrace.cohort.tables.files import find_files, is_file
from sonotrace.cohort.tables.labels import read_labels
from sonotrace.cohort.tables.rows import Row, Table
from sonotrace.cohort.tables.wording import is_term, refuse
from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box
from sonotrace.lexicon import CONCEPTS, Descriptor, read_category

_PATH = re.compile(r"\w\.(txt|dcm|sr|pdf|docx?|rtf|html?)$|^[^\s]*\\[^\s]*$", re.IGNORECASE)
_NOTHING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none"})


@dataclass(frozen=True, eq=False)
class Record:
    """One row as understood. The fields that `Case` has too mean the same here."""

    number: int
    origin: str
    label: Label | None = None
    patient: str | None = None
    accession: str | None = None
    side: str | None = None
    dataset: str | None = None
    group: str | None = None
    site: str | None = None
    scanner: str | None = None
    fold: int | None = None
    masks: tuple[Path, ...] = ()
    box: Box | None = None
    birads: str | None = None
    descriptors: Mapping[str, Descriptor] = field(default_factory=dict)
    report: Source | None = None

    def case(self, image: Path, label: Label, dataset: str) -> Case:
        """Return the case that this row describes."""
        return Case(
            image,
            label,
            self.dataset or dataset,
            self.origin,
            patient=self.patient,
            stated_group=self.group,
            site=self.site,
            scanner=self.scanner,
            fold=self.fold,
            masks=self.masks,
            box=self.box,
            birads=self.birads,
            descriptors=self.descriptors,
            accession=self.accession,
            side=self.side,
        )


def read_records(table: Table, home: Path, label_map: Path | None = None) -> list[Record]:
    """Read every row, with its masks under `home`, or raise an error that lists the bad ones."""
    faults: list[str] = []
    concepts = {name: cache(CONCEPTS[name].read) for name in CONCEPTS if name in table.headings}
    masks = find_files(table, "mask", [stated(row["mask"]) for row in table.rows], home)

    def read[Value](row: Row, column: str, reader: Callable[[str], Value]) -> Value | None:
        try:
            return reader(row[column]) if row[column] else None
        except SonotraceError as error:
            fault = str(error) if is_term(row[column]) else _free_text(column)
            faults.append(f"{table.at(row.number)}: {fault}")
            return None

    labels: Sequence[Label | None] = [None] * len(table.rows)
    try:
        labels = read_labels(table, label_map) if "label" in table.headings else labels
    except SonotraceError as error:
        faults.append(f"{error}\n")
    records = []
    for row, label, mask in zip(table.rows, labels, masks, strict=True):
        said = {name: read(row, name, reader) for name, reader in concepts.items()}
        record = Record(
            row.number,
            table.at(row.number),
            label,
            patient=read(row, "patient", partial(read_id, column="patient id")),
            accession=read(row, "accession", partial(read_id, column="accession number")),
            side=read(row, "side", read_side),
            dataset=row["dataset"] or None,
            group=read(row, "group", partial(read_id, column="group")),
            site=stated(row["site"]) or None,
            scanner=stated(row["scanner"]) or None,
            fold=read(row, "fold", _fold),
            masks=mask,
            box=read(row, "box", _box),
            birads=read(row, "birads", read_category),
            descriptors={name: descriptor for name, descriptor in said.items() if descriptor},
            report=_report(table, row, home),
        )
        records.append(record)
    refuse([*faults[:-1], faults[-1].rstrip()] if faults else [])
    return records


def unlabelled(table: Table, records: Iterable[Record]) -> list[Finding]:
    """Report the rows whose label is empty or excluded."""
    rows = [record.number for record in records if record.label is None]
    message = "left out, because the label is empty or mapped to exclude. Fill it in to use them."
    return [Finding("empty_label", f"{table.at(*rows)}: {message}", rows=len(rows))] if rows else []


def stated(cell: str) -> str:
    """Return the cell, or "" for the words that programs write into an empty one."""
    return "" if cell.casefold() in _NOTHING else cell


def _report(table: Table, row: Row, home: Path) -> Source | None:
    """Take the cell for a file if there is one, or if it reads like a path and not like prose."""
    cell = stated(row["report"])
    if not cell:
        return None
    file = home / cell.replace("\\", "/")
    named = "\n" not in cell and (_PATH.search(cell) or is_file(file))
    return Source(table.at(row.number), file if named else cell, table.path)


def _free_text(column: str) -> str:
    return f"the {column} cell holds free text. Correct it, or add --column {column}= to ignore it."


def _fold(cell: str) -> int | None:
    if not stated(cell):
        return None
    if match := re.fullmatch(r"(?:fold[ _-]?)?\+?(\d{1,6})(?:[.,]0{1,2})?", cell, re.IGNORECASE):
        return int(match[1])
    raise SonotraceError(f'fold "{cell}" is not a whole number. Use 1, 2, 3 or leave it empty.')


def _box(cell: str) -> Box | None:
    if not stated(cell.strip("[]() ")):
        return None
    try:
        box = Box(*map(float, re.split(r"[\s,;]+", cell.strip("[]() "))))
    except TypeError, ValueError:
        box = None
    # Sides of a pixel or less are fractions of the image, which some tools write.
    if box and all(map(math.isfinite, box)) and min(box.width, box.height) > 1:
        return box
    raise SonotraceError(
        f'box "{cell}" is not x, y, width and height in pixels. Write it like "91 24 103 79".'
    )
