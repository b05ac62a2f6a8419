"""A table as people save it, as rows of named cells."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from sonotrace.cohort.case import Finding
from sonotrace.cohort.tables.columns import lookalike, other_meaning, places, plain
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.cohort.tables.sheet import Sheet, read_sheets
from sonotrace.cohort.tables.wording import is_term, refuse, rows_in_words
from sonotrace.errors import SonotraceError

_ROWS_ABOVE_HEADER = 50

Needs = Sequence[Sequence[str]]
"""What a table must have: one column out of each of these lists."""


class NoHeaderError(SonotraceError):
    """The file lacks the columns that were asked for."""


@dataclass(frozen=True)
class Row:
    """The cells of one row by column, and its number as a spreadsheet shows it."""

    number: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    """The rows below a header.

    Attributes:
        path: The file.
        headings: The file's own heading for each column that was read.
        rows: The rows that are not blank.
        findings: The columns that were passed over and perhaps should not be.
    """

    path: Path
    headings: Mapping[str, str]
    rows: Sequence[Row]
    findings: tuple[Finding, ...] = ()

    def at(self, *numbers: int) -> str:
        """Return "cohort.csv, row 14"."""
        return f"{self.path.name}, {rows_in_words(numbers)}"


@dataclass(frozen=True)
class _Header:
    sheet: str | None
    number: int
    cells: list[str]
    places: Mapping[str, list[int]]
    below: Iterator[list[str]]

    def lacks(self, needs: Needs) -> Needs:
        return [either for either in needs if not any(name in self.places for name in either)]


def read_rows(path: Path, columns: Collection[str], needs: Needs, options: ReadOptions) -> Table:
    """Find the header in a file and read `columns` below it."""
    header = _choose_header(path, columns, needs, options)
    place = _settle_columns(path, header, columns, options)
    lines = _lines(path, header)
    findings = []
    for column, at in list(place.items()):
        cells = (cells[at] for _, cells in lines)
        if not options.headings(column) and (meaning := other_meaning(column, {*cells} - {""})):
            del place[column]
            findings.append(_ignored(path, header.cells[at], column, f"seems to hold {meaning}"))
    unread = [name for name in columns if name not in header.places and not options.headings(name)]
    for at, heading in enumerate(header.cells):
        if at not in place.values() and (like := lookalike(heading, unread)):
            findings.append(_ignored(path, heading, like, "is not a known heading"))
    rows = [Row(number, {name: cells[at] for name, at in place.items()}) for number, cells in lines]
    headings = {name: header.cells[at] for name, at in place.items()}
    return Table(path, headings, rows, tuple(findings))


def _choose_header(
    path: Path, columns: Collection[str], needs: Needs, options: ReadOptions
) -> _Header:
    sheets = read_sheets(path)
    names = [sheet.name for sheet in sheets if sheet.name is not None]
    if names and options.sheet:
        chosen = {name.strip().casefold() for name in options.sheet}
        sheets = [sheet for sheet in sheets if str(sheet.name).strip().casefold() in chosen]
        if not sheets:
            raise NoHeaderError(f"--sheet names no worksheet of {path.name}: {_listed(names)}.")
    headers = [header for sheet in sheets for header in _headers(sheet, columns, options)]
    headers.sort(key=lambda header: (len(header.lacks(needs)), -len(header.places)))
    if not headers or headers[0].lacks(needs):
        raise _no_header(path, headers[0] if headers else None, needs)
    fitting = dict.fromkeys(str(header.sheet) for header in headers if not header.lacks(needs))
    if len(fitting) > 1:
        raise SonotraceError(
            f"{path.name} has several worksheets that could be meant: {_listed(list(fitting))}. "
            "Choose one with --sheet NAME."
        )
    return headers[0]


def _headers(sheet: Sheet, columns: Collection[str], options: ReadOptions) -> Iterator[_Header]:
    """Yield each of the first rows that names a column."""
    top: list[list[str]] = []
    rest = sheet.rows
    try:
        top.extend(islice(sheet.rows, _ROWS_ABOVE_HEADER))
    except SonotraceError as error:
        # It is a fault of the file only if this turns out to be the right delimiter.
        rest = _failing(error)
    chosen = {column: {*map(plain, options.headings(column))} for column in columns}
    taken = set().union(*chosen.values())
    for number, cells in enumerate(top, start=1):
        names = [plain(cell) for cell in cells]
        free = ["" if name in taken else name for name in names]
        found = {
            column: [at for at, name in enumerate(names) if name and name in chosen[column]]
            if chosen[column]
            else places(column, free)
            for column in columns
        }
        if named := {column: at for column, at in found.items() if at}:
            yield _Header(sheet.name, number, cells, named, chain(top[number:], rest))


def _failing(error: SonotraceError) -> Iterator[list[str]]:
    yield from ()
    raise error


def _settle_columns(
    path: Path, header: _Header, columns: Collection[str], options: ReadOptions
) -> dict[str, int]:
    where, faults = f"{path.name}, row {header.number}", []
    for column in columns:
        rivals = [header.cells[at] for at in header.places.get(column, [])]
        chosen = options.headings(column)
        if len(set(map(plain, rivals))) < len(rivals):
            faults.append(f"{where}: {_listed(rivals)} are the same heading. Rename or remove one.")
        elif len(rivals) > 1:
            faults.append(
                f"{where}: {_listed(rivals)} could each be the {column} column. "
                f'Choose one, such as --column "{column}={rivals[0]}".'
            )
        elif chosen and all(chosen) and not rivals:
            faults.append(
                f"{where}: --column names {_listed(chosen)}, but the headings are "
                f"{_listed(header.cells)}. Add a --column {column}=HEADING for this table, or "
                f"--column {column}= if it has none."
            )
    refuse(faults)
    return {column: at for column, (at,) in header.places.items()}


def _lines(path: Path, header: _Header) -> list[tuple[int, list[str]]]:
    """Return the numbered rows below the header, each at least as wide as it."""
    width = len(header.cells)
    lines = [
        (number, cells)
        for number, cells in enumerate(header.below, start=header.number + 1)
        if any(cells) and cells != header.cells
    ]
    if not lines:
        raise SonotraceError(f"{path.name} has no rows below its header. Add one for each case.")
    lengths = Counter(len(cells) for _, cells in lines)
    # Some programs end each row with a delimiter. In a tie, the longer rows are the faulty ones.
    usual = max(width, max(sorted(lengths), key=lengths.__getitem__))
    refuse(
        [
            f"{path.name}, row {number}: {len(cells)} cells under {width} headings. "
            "Put quotation marks round a cell that contains the delimiter."
            for number, cells in lines
            if len(cells) > usual or any(cells[width:])
        ]
    )
    return [(number, cells + [""] * (width - len(cells))) for number, cells in lines]


def _no_header(path: Path, nearest: _Header | None, needs: Needs) -> NoHeaderError:
    lacking = nearest.lacks(needs) if nearest else needs
    wanted = " and no ".join(f"{' or '.join(either)} column" for either in lacking)
    # A patient's row can pass for a header, as "malignant" is a heading too, and is not quoted.
    familiar = {*nearest.places} - {"label", "side"} if nearest else set()
    is_header = nearest and familiar and (nearest.number == 1 or len(nearest.places) > 1)
    seen = f" Its headings are {_listed(nearest.cells)}." if nearest and is_header else ""
    remedy = f"Head the column so, or name it with --column {lacking[0][0]}=HEADING."
    if lacking[0] == ["image"] and nearest and {"accession", "patient"} & {*nearest.places}:
        remedy += " If it is a pathology sheet, give the images' folder and add it with --labels."
    return NoHeaderError(f"{path} has no {wanted}.{seen} {remedy}")


def _ignored(path: Path, heading: str, column: str, reason: str) -> Finding:
    return Finding(
        "ignored_column",
        f'{path.name}: "{heading}" {reason}, and was not read. '
        f'If it is the {column} column, add --column "{column}={heading}".',
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:40] if name and is_term(name))
