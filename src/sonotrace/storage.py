"""Outputs that appear whole or not at all, and replace nothing unasked."""

import csv
import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sonotrace.errors import SonotraceError

# The characters that start a formula: https://owasp.org/www-community/attacks/CSV_Injection
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def claim_file(out: Path, *, overwrite: bool) -> None:
    """Refuse, before any work is done, an output file that cannot or must not be written."""
    if out.is_dir():
        raise SonotraceError(f"{out} is a folder. Give --out the name of a file.")
    if out.exists() and not overwrite:
        raise SonotraceError(f"{out} already exists. Choose another --out, or add --overwrite.")
    _require_writable(out.parent)


def claim_folder(out: Path, names: Collection[str], *, overwrite: bool) -> None:
    """Refuse, before any work is done, a folder in which `names` cannot or must not be written."""
    if out.exists() and not out.is_dir():
        raise SonotraceError(f"{out} is a file. Give --out the name of a folder.")
    taken = sorted(name for name in names if (out / name).exists())
    if taken and not overwrite:
        raise SonotraceError(
            f"{out} already holds {', '.join(taken)}. Choose another --out, or add --overwrite."
        )
    _require_writable(out)


@contextmanager
def staged_file(out: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `out` if the block ends well."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    stage = _stage_in(out.parent)
    try:
        yield stage
        _flush(stage)
        stage.replace(out)
    finally:
        stage.unlink(missing_ok=True)


@contextmanager
def staged_folder(out: Path) -> Iterator[Path]:
    """Yield a folder to fill, whose entries move to `out` if the block ends well.

    Entries of `out` with other names are kept.
    """
    out = out.resolve()
    # A mount point cannot be renamed, and the working directory must not be.
    fixed = out.exists() and (
        os.path.ismount(out) or out == Path.cwd() or not os.access(out.parent, os.W_OK)
    )
    stage = _stage_in(out if fixed else out.parent)
    stage.mkdir(parents=True)
    try:
        yield stage
        for file in filter(Path.is_file, stage.rglob("*")):
            _flush(file)
        names = {entry.name for entry in stage.iterdir()}
        if fixed or (out.exists() and any(entry.name not in names for entry in out.iterdir())):
            for name in names:
                _replace(stage / name, out / name)
        else:
            _replace(stage, out)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write rows as they come. Text that a spreadsheet would run gains a leading apostrophe."""
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        write_rows(file, columns, rows)


def write_rows(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Do as `write_csv` does, on an open file."""
    writer = csv.DictWriter(file, columns)
    writer.writeheader()
    for row in rows:
        writer.writerow({column: _guarded(value) for column, value in row.items()})


def unguarded(cell: str) -> str:
    """Undo the apostrophe that `write_csv` puts before text that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _require_writable(folder: Path) -> None:
    existing = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise SonotraceError(f"Nothing can be written in {existing}. Choose another --out.")


def _stage_in(folder: Path) -> Path:
    return folder / f".sonotrace-{uuid.uuid4().hex[:12]}"


def _flush(file: Path) -> None:
    with file.open("rb+") as handle:
        os.fsync(handle.fileno())


def _replace(new: Path, old: Path) -> None:
    if not old.is_dir():
        new.replace(old)
        return
    aside = old.rename(old.with_name(f"{old.name}.replaced-{uuid.uuid4().hex[:6]}"))
    try:
        new.rename(old)
    except BaseException:
        aside.rename(old)
        raise
    shutil.rmtree(aside)
