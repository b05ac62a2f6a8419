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
    _require_file_or_nothing(out)
    if out.exists() and not overwrite:
        raise SonotraceError(f"{out} already exists. Choose another --out, or add --overwrite.")
    _require_writable(out.parent)


def claim_folder(out: Path, names: Collection[str], *, overwrite: bool) -> None:
    """Refuse, before any work is done, a folder in which `names` cannot or must not be written."""
    if out.exists() and not out.is_dir():
        raise SonotraceError(f"{out} is a file. Give --out the name of a folder.")
    for name in names:
        _require_file_or_nothing(out / name)
    taken = sorted(name for name in names if (out / name).exists())
    if taken and not overwrite:
        raise SonotraceError(
            f"{out} already holds {', '.join(taken[:5])}. Choose another --out, or add --overwrite."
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
        _finish(stage, like=out)
        stage.replace(out)
    finally:
        stage.unlink(missing_ok=True)


@contextmanager
def staged_folder(out: Path, names: Collection[str], *, overwrite: bool) -> Iterator[Path]:
    """Yield a folder to fill, whose files move to `out` if the block ends well.

    `names` are the files, relative to `out`, that such an output may have. An earlier output's
    are all removed, and nothing else is. A folder that exists keeps its owner and permissions.
    """
    out = out.resolve()
    stage = _stage_in(out if out.exists() else out.parent)
    stage.mkdir(parents=True)
    try:
        yield stage
        written = [str(file.relative_to(stage)) for file in stage.rglob("*") if file.is_file()]
        for name in written:
            _finish(stage / name, like=out / name)
        # The work may have been long enough for something else to be put there.
        claim_folder(out, {*names, *written}, overwrite=overwrite)
        if out.exists():
            _exchange(stage, out, written, [n for n in {*names, *written} if (out / n).exists()])
        else:
            stage.rename(out)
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


def _require_file_or_nothing(path: Path) -> None:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise SonotraceError(f"{path} is {kind}, where a file is to go. Choose another --out.")


def _require_writable(folder: Path) -> None:
    existing = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise SonotraceError(f"Nothing can be written in {existing}. Choose another --out.")


def _stage_in(folder: Path) -> Path:
    return folder / f".sonotrace-{uuid.uuid4().hex[:12]}"


def _finish(file: Path, like: Path) -> None:
    """Put a file safely on disk, with the permissions of the one that it will replace."""
    with file.open("rb+") as handle:
        os.fsync(handle.fileno())
    if like.exists():
        shutil.copymode(like, file)


def _exchange(stage: Path, out: Path, new: Sequence[str], old: Sequence[str]) -> None:
    """Move the old files aside and the new ones in, so that the two are never mixed."""
    aside = out / f"replaced{stage.name}"
    moves = [(out / name, aside / name) for name in old]
    moves += [(stage / name, out / name) for name in new]
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            done.append((source.rename(target), source))
    except BaseException:
        for target, source in reversed(done):
            target.rename(source)
        shutil.rmtree(aside, ignore_errors=True)
        raise
    shutil.rmtree(aside, ignore_errors=True)
