"""The BI-RADS category: a radiologist's verdict, which no classifier here may read."""

import re

from sonotrace.errors import SonotraceError

CATEGORIES = ("2", "3", "4A", "4B", "4C", "5")
"""The categories of a mass, from the least likely to be malignant to the most."""

_WRITTEN = re.compile(r"(?:BI-?RADS®?)?(?:CATEGORY)?[:-]?(4[ABC]|[0-6])(?:[.,]0)?")


def read_category(text: str) -> str | None:
    """Turn "BI-RADS 4b" into "4B". None means that the text is empty."""
    compact = "".join(text.upper().split())
    if compact in {"", "-", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE"}:
        return None
    if match := _WRITTEN.fullmatch(compact):
        return match[1]
    raise SonotraceError(
        f'birads "{text}" is not a BI-RADS category. '
        "Use 0 to 6, 4A, 4B or 4C, or leave the cell empty."
    )


def category_ranks(category: str | None) -> range:
    """Return the places in `CATEGORIES` that a category may mean. 0 and 6 give no estimate."""
    name = "2" if category == "1" else category
    ranks = [rank for rank, known in enumerate(CATEGORIES) if name and known.startswith(name)]
    return range(ranks[0], ranks[-1] + 1) if ranks else range(0)
