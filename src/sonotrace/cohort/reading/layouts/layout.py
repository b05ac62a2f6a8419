"""What a layout is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.cohort.tables.rows import NoHeaderError, Table, read_rows
from sonotrace.errors import SonotraceError


@dataclass(frozen=True)
class Layout:
    """One way to arrange a data set in a folder.

    Attributes:
        name: The public set's name, which scopes its patient ids.
        holds: Says, from a few names, whether a folder is arranged this way.
        read: Lists the cases of such a folder.
        is_scan: Given the folder and a picture in it, tells a scan from a mask or cut-out.
    """

    name: str | None
    holds: Callable[[Path], bool]
    read: Callable[[Path], Listing]
    is_scan: Callable[[Path, Path], bool]


def subfolders(folder: Path) -> list[Path]:
    """List the visible folders in a folder."""
    subs = (sub for sub in folder.glob("*/") if not sub.name.startswith((".", "__MACOSX")))
    return sorted(filter(Path.is_dir, subs))


def read_published(path: Path, **headings: str) -> Table:
    """Read just these columns of a public set's table, each under its published heading."""
    options = ReadOptions(column=tuple(f"{name}={heading}" for name, heading in headings.items()))
    try:
        return read_rows(path, headings, [[name] for name in headings], options)
    except NoHeaderError:
        raise SonotraceError(
            f"{path} does not have its published columns, {', '.join(headings.values())}. "
            "Download it again or, if it is a table of your own, give the file itself as DATA."
        ) from None
