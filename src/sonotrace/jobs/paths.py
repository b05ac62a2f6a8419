"""Paths, as the Python API accepts them."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

AnyPath = str | PathLike[str]
Paths = AnyPath | Sequence[AnyPath]


def as_paths(paths: Paths) -> list[Path]:
    """Accept one path or several."""
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
