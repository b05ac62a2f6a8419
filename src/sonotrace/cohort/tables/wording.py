"""How messages list rows and quote cells, without passing on what a patient's record says."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from sonotrace.errors import SonotraceError

_MOST_FAULTS = 10
_MOST_RUNS = 200
_LONGEST_TERM = 100
_DATE = re.compile(
    r"(?<!\d)(\d{1,4}([-/.])\d\d?\2\d{2,4}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4}|(19|20)\d\d[01]\d[0-3]\d)(?!\d)",
    re.IGNORECASE,
)


def is_term(cell: str) -> bool:
    """Say whether a cell may be quoted. A long one may be a report, and a date a birth date."""
    short = len(cell) <= _LONGEST_TERM and "\n" not in cell and ". " not in cell
    return short and not _DATE.search(cell)


def rows_in_words(numbers: Iterable[int], most: int = _MOST_RUNS) -> str:
    """Return "row 4" or "rows 4, 9-12"."""
    ordered = sorted(set(numbers))
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])
    ]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:most])
    rest = sum(map(len, runs[most:]))
    return f"row{'s' if ordered[1:] else ''} {listed}{f' and {rest:,} more' if rest else ''}"


def refuse(faults: Sequence[str]) -> None:
    """Raise one error that lists the first of the faults, if there are any."""
    if faults:
        rest = len(faults) - _MOST_FAULTS
        more = [f"... and {rest:,} more."] if rest > 0 else []
        raise SonotraceError("\n".join([*faults[:_MOST_FAULTS], *more]))
