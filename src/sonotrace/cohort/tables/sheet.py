"""CSV files and workbooks as rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sonotrace.errors import SonotraceError
from sonotrace.storage import unguarded

MOST_BYTES = 200_000_000
MOST_ROWS = 500_000
MOST_CELLS = 30_000_000

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_TEXTS = {".csv", ".tsv"}
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')


@dataclass(frozen=True)
class Sheet:
    """One way to see a file as rows: a worksheet, or text cut at one delimiter.

    Attributes:
        rows: The cells without surrounding spaces, from the file's first row. Read only once.
        name: The worksheet's name. Text has none.
    """

    rows: Iterator[list[str]]
    name: str | None = None


def tables_in(folder: Path) -> list[Path]:
    """List the tables that lie directly in a folder, without Excel's lock files."""
    return sorted(
        file
        for file in folder.iterdir()
        if file.suffix.lower() in _WORKBOOKS | _TEXTS and not file.name.startswith((".", "~$"))
    )


def read_sheets(path: Path) -> list[Sheet]:
    """Return a workbook's visible worksheets, or a text file cut at each usual delimiter."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise _too_large(path)
        if path.suffix.lower() in _WORKBOOKS:
            return _worksheets(path)
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SonotraceError(
            f'{path} is not UTF-8 text. Save the table as "CSV UTF-8" or as an .xlsx workbook.'
        ) from None
    except CalamineError, zipfile.BadZipFile:
        raise SonotraceError(
            f"{path} cannot be opened as a workbook. Save it again as .xlsx, without a password."
        ) from None
    except OSError as error:
        raise SonotraceError(
            f"{path} cannot be read: {error.strerror or error}. Check the path and its permissions."
        ) from None
    if text.count("\n") > MOST_ROWS * 20:
        raise _too_large(path)
    return [Sheet(_text_rows(path, text, delimiter)) for delimiter in ",;\t|"]


def _text_rows(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    # Without `strict`, one stray quotation mark swallows the rows below it.
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(rows, start=1):
            if number > MOST_ROWS:
                raise _too_large(path)
            yield [unguarded(cell).strip() for cell in row]
    except csv.Error as error:
        raise SonotraceError(
            f"{path.name}, row {number + 1}: not valid CSV ({error}). "
            "Close the row's quotation marks, or save the table as an .xlsx workbook."
        ) from None


def _worksheets(path: Path) -> list[Sheet]:
    if zipfile.is_zipfile(path):
        _check_unpacked_size(path)
    sheets = []
    merges = path.suffix.lower() != ".ods"
    with CalamineWorkbook.from_path(path) as workbook:
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            worksheet = workbook.get_sheet_by_name(about.name, load_merged_cells=merges)
            if worksheet.height > MOST_ROWS:
                raise _too_large(path)
            rows = [list(map(_text, row)) for row in worksheet.to_python(skip_empty_area=False)]
            _fill_down(rows, worksheet.merged_cell_ranges if merges else [])
            sheets.append(Sheet(iter(rows), about.name))
    return sheets


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
            raise _too_large(path)
        # The workbook library holds every cell up to the farthest one in memory.
        for name in archive.namelist():
            with archive.open(name) as part:
                extent = _EXTENT.search(part.read(4096))
            if extent:
                width = sum((ord_ - 64) * 26**n for n, ord_ in enumerate(reversed(extent[1])))
                if width * int(extent[2]) > MOST_CELLS:
                    raise _too_large(path)


def _fill_down(
    rows: list[list[str]], merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """Give a cell merged over several rows, such as their patient, to each of them."""
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _text(cell: object) -> str:
    # A workbook holds 7 as 7.0, and no more than 15 digits of any number.
    return f"{cell:.15G}" if isinstance(cell, float) else unguarded(str(cell)).strip()


def _too_large(path: Path) -> SonotraceError:
    return SonotraceError(
        f"{path} is too large: a table may have {MOST_ROWS:,} rows, {MOST_CELLS:,} cells and "
        f"{MOST_BYTES // 10**6} MB. Copy the rows and columns of the cohort to a new table."
    )
