"""Whose scan an image or a row is about, and of which breast."""

import re
from dataclasses import replace
from pathlib import Path

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Tags, read_tags

_NO_ID = frozenset({"", "-", "?", "n/a", "nan", "null", "unknown", "#n/a", "#ref!", "#value!"})
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_SIDES = {
    **dict.fromkeys(("l", "lt", "left"), "left"),
    **dict.fromkeys(("r", "rt", "right"), "right"),
    **dict.fromkeys(("b", "both", "bilateral"), "both"),
}


def read_id(cell: str, column: str) -> str | None:
    """Return a patient id or accession number as it is written. Messages never quote one."""
    if _ROUNDED.fullmatch(cell):
        raise SonotraceError(
            f"a spreadsheet has rounded the {column} to the form 1.2E+11, so different ones look "
            "alike. Export the table again with that column formatted as text."
        )
    # pandas writes 7 as 7.0 in a column that has an empty cell.
    return _known(re.sub(r"^(\d+)\.0$", r"\1", cell))


def read_side(cell: str) -> str | None:
    """Turn "L" or "Right breast" into "left", "right" or "both"."""
    word = cell.casefold().replace("breasts", "").replace("breast", "").strip(" .")
    if word in _NO_ID | {"na"}:
        return None
    if word not in _SIDES:
        raise SonotraceError(
            "the side is not left, right or both. Correct it, or add --column side= to ignore "
            "the column."
        )
    return _SIDES[word]


def tags_of(image: Path) -> Tags:
    """Return a file's tags, or empty ones. An unreadable file is reported when it is decoded."""
    tags = read_tags(image) or Tags()
    return replace(
        tags,
        patient=_known(tags.patient or ""),
        accession=_known(tags.accession or ""),
    )


def _known(id_: str) -> str | None:
    return None if id_.casefold() in _NO_ID else id_
