"""Paths, as the Python API accepts them."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from sonotrace.errors import SonotraceError
from sonotrace.inference.card import ready_made

AnyPath = str | PathLike[str]
Paths = AnyPath | Sequence[AnyPath]

_PACKAGE = Path(__file__).resolve().parents[1]


def as_paths(paths: Paths) -> list[Path]:
    """Accept one path or several."""
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def as_output(out: AnyPath) -> Path:
    """Accept a place to write, unless it is part of the installation."""
    place = Path(out).resolve()
    if not {_PACKAGE, ready_made()}.isdisjoint((place, *place.parents)):
        raise SonotraceError(f"{out} is part of the installed sonotrace. Write somewhere else.")
    return Path(out)
