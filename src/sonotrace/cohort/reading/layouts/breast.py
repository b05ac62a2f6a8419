"""BrEaST (Pawłowska et al., Scientific Data 2024).

The descriptors are about the tumor, so the masks of a scan's other lesions are not read.
"""

import re
from pathlib import Path

from sonotrace.cohort.reading.layouts.layout import Layout, read_published, subfolders
from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.reading.table import list_cases
from sonotrace.errors import SonotraceError

NAME = "BrEaST"
_MASK = re.compile(r"_(tumor|other\d*)$")


def _workbooks(folder: Path) -> list[Path]:
    return [book for book in sorted(folder.glob("*.xlsx")) if not book.name.startswith(("~", "."))]


def _home(folder: Path) -> Path | None:
    homes = (folder, *subfolders(folder))
    return next((home for home in homes if any(home.glob("case[0-9][0-9][0-9]_tumor.png"))), None)


def _holds(folder: Path) -> bool:
    books = _workbooks(folder)
    if any(book.name.startswith(NAME) for book in books):
        return True
    return len(books) == 1 and _home(folder) is not None


def _read(root: Path) -> Listing:
    books = _workbooks(root)
    table = read_published(
        next((book for book in books if book.name.startswith(NAME)), books[0]),
        image="Image_filename",
        label="Classification",
        patient="CaseID",
        mask="Mask_tumor_filename",
        birads="BIRADS",
        shape="Shape",
        margin="Margin",
        echo_pattern="Echogenicity",
        posterior_features="Posterior_features",
        calcifications="Calcifications",
        halo="Halo",
    )
    if (home := _home(root)) is None:
        raise SonotraceError(f"{root} has BrEaST's workbook but not its images. Unpack them there.")
    return list_cases(table, home, NAME)


LAYOUT = Layout(NAME, _holds, _read, lambda _, file: not _MASK.search(file.stem))
