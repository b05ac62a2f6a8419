"""The scans on offer: those of one folder, and the uploads. No other file can be reached."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

from sonotrace.cohort.reading.layouts import find_scans
from sonotrace.errors import SonotraceError
from sonotrace.imaging import UnreadableError
from sonotrace.imaging.files import opened
from sonotrace.progress import count, log
from sonotrace.service.store import Store, digest_of


@dataclass(frozen=True)
class Entry:
    """One file.

    Attributes:
        name: Its name as uploaded, or its path within the folder. Never logged.
        path: Where it is, with no link on the way.
        uploaded: Whether it is the store's own copy.
    """

    name: str
    path: Path
    uploaded: bool

    @property
    def id(self) -> str:
        """What stands for the file in addresses, where a name would identify a patient."""
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:20]

    def digest(self) -> str:
        """Return the key of what the file holds now. Call this before any other reading."""
        if os.path.realpath(self.path) != str(self.path):
            raise UnreadableError("the file has been replaced by a link; put the file itself there")
        with opened(self.path) as file:
            status = os.fstat(file.fileno())
            return _digest(self.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class Worklist:
    """Entries by id."""

    def __init__(self, store: Store, folder: Path | None) -> None:
        self._store = store
        found = _entries_in(folder, store) if folder else []
        uploads = [Entry(name, path, True) for path, name in store.uploads().items()]
        self._entries = {entry.id: entry for entry in found + uploads}

    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    def get(self, id_: str) -> Entry | None:
        return self._entries.get(id_)

    def add(self, file: BinaryIO, name: str) -> Entry:
        entry = Entry(name, self._store.add_upload(file, name), True)
        self._entries[entry.id] = entry
        return entry

    def remove(self, entry: Entry) -> None:
        if not entry.uploaded:
            raise SonotraceError("Only an upload can be removed. The folder is never changed.")
        self._store.remove_upload(entry.path)
        self._entries.pop(entry.id, None)


def _entries_in(folder: Path, store: Store) -> list[Entry]:
    if not folder.is_dir():
        raise SonotraceError(f"{folder} is not a folder. Give the folder that holds the scans.")
    folder = folder.resolve()
    files = {Path(os.path.realpath(file)) for file in find_scans([folder])}
    inside = sorted(file for file in files if file.is_relative_to(folder))
    if outside := len(files) - len(inside):
        log.warning("Left out: %s that links lead to, outside the folder.", count(outside, "file"))
    return [
        Entry(os.fsencode(file.relative_to(folder)).decode(errors="replace"), file, False)
        for file in inside
        if not file.is_relative_to(store.folder / "uploads")
    ]


@cache
def _digest(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return digest_of(file)
