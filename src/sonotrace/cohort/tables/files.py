"""The files that a table names, though it may have been written on another computer."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from sonotrace.cohort.tables.rows import Table
from sonotrace.cohort.tables.wording import refuse

MASK_SEPARATOR = "|"
MASK_FOLDER = re.compile(
    r"(.*[ _-])?(masks?|segmentations?|outlines?|annotations?|gt|ground[ _-]?truths?)", re.I
)

_MOST_SUBFOLDERS = 20
_ABSOLUTE = re.compile(r"([A-Za-z]:)?/")


def find_files(
    table: Table, column: str, cells: Sequence[str], home: Path
) -> list[tuple[Path, ...]]:
    """Return the files that each row's cell names. A missing file keeps the path as written."""
    folders = _Folders()
    several = column == "mask"
    names = [_names(cell, home, several) for cell in cells]
    listed = list(dict.fromkeys(name for row in names for name in row))
    found = {name: folders.find(home, name) for name in listed}
    # A column is looked for elsewhere only as a whole, or one missing file could be taken for
    # another of the same name.
    absolute = [name for name in listed if _ABSOLUTE.match(name)]
    if absolute and not any(found[name] for name in absolute):
        found |= _moved(absolute, home, folders)
    if listed and not any(found.values()):
        inner = [sub for sub in folders.below(home) if several == _holds_masks(sub)]
        if len(inner) <= _MOST_SUBFOLDERS:
            found = {name: [f for sub in inner for f in folders.find(sub, name)] for name in found}
    refuse(
        [
            f"{table.at(row.number)}: several files could be the {column}. "
            f"Give its whole path from {home}, with its extension."
            for row, own in zip(table.rows, names, strict=True)
            if any(len(found[name]) > 1 for name in own)
        ]
    )
    return [tuple([*found[name], _joined(home, name)][0] for name in own) for own in names]


def match_names(cells: Sequence[str], images: Sequence[Path]) -> list[list[Path]]:
    """Return, for each cell, the images whose path ends as the cell does."""
    root = os.path.commonpath([image.parent for image in images])
    endings: dict[str, list[Path]] = defaultdict(list)
    whole: dict[str, list[Path]] = defaultdict(list)
    for image in images:
        relative = image.relative_to(root)
        for path in {relative, relative.with_suffix("") if _is_picture(image) else relative}:
            whole[_folded(path.as_posix())].append(image)
            for ending in _endings(path.as_posix()):
                endings[ending].append(image)
    matches = []
    for cell in cells:
        own = _endings(posixpath.normpath(cell.replace("\\", "/")))
        longest = next((whole[ending] for ending in own if ending in whole), [])
        matches.append(longest if own[0] in whole else endings.get(own[0], longest))
    return matches


def is_file(path: Path) -> bool:
    """Say whether a file exists, where `Path.is_file` would raise for too long a name."""
    return os.path.isfile(path)  # noqa: PTH113


def _endings(path: str) -> list[str]:
    parts = _folded(path).split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".dcm"}


def _holds_masks(folder: Path) -> bool:
    return MASK_FOLDER.fullmatch(folder.name) is not None


def _names(cell: str, home: Path, several: bool) -> list[str]:
    cell = cell.replace("\\", "/").replace("\0", "")
    parts = cell.split(MASK_SEPARATOR) if several else [cell]
    if several and re.search("[;&]", cell) and not any(is_file(home / part) for part in parts):
        parts = re.split(r"\||(?<=\.\w{3})\s*[;&]|(?<=\.\w{4})\s*[;&]", cell)
    return [name for part in parts if (name := part.strip().strip('"'))]


def _moved(names: list[str], home: Path, folders: _Folders) -> dict[str, list[Path]]:
    """Find absolute paths under `home`, dropping as few of their shared folders as will do."""
    parts = [posixpath.normpath(name).split("/") for name in names]
    levels = zip(*(path[:-1] for path in parts), strict=False)
    shared = list(takewhile(lambda level: len(set(map(_folded, level))) == 1, levels))
    for dropped in range(1, len(shared) + 1):
        tails = ("/".join(path[dropped:]) for path in parts)
        found = {name: folders.find(home, tail) for name, tail in zip(names, tails, strict=True)}
        if any(found.values()):
            return found
    return {}


def _joined(home: Path, name: str) -> Path:
    return Path(os.path.normpath(home / name))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class _Folders:
    """Looks names up as Windows does: in any letter case, and without their extension."""

    def __init__(self) -> None:
        self._entries: dict[Path, dict[str, list[str]]] = {}

    def find(self, home: Path, name: str) -> list[Path]:
        path = _joined(home, name)
        return [path] if is_file(path) else list(filter(is_file, self._like(path)))

    def below(self, home: Path) -> list[Path]:
        names = {name for names in self._list(home).values() for name in names}
        return [home / name for name in sorted(names) if name[0] != "." and (home / name).is_dir()]

    def _like(self, path: Path) -> list[Path]:
        parents = [path.parent] if self._list(path.parent) else []
        if not parents and path.parent != path:
            parents = self._like(path.parent)
        key = _folded(path.name)
        return [parent / name for parent in parents for name in self._list(parent).get(key, [])]

    def _list(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._entries:
            entries = self._entries[folder] = defaultdict(list)
            with suppress(OSError):
                for entry in folder.iterdir():
                    entries[_folded(entry.name)].append(entry.name)
                    if _is_picture(entry):
                        entries[_folded(entry.stem)].append(entry.name)
        return self._entries[folder]
