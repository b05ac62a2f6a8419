"""The node's queues on disk. Whatever is in them is whole, and outlasts a kill or a power cut."""

import errno
import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sonotrace.errors import SonotraceError
from sonotrace.pacs.results import Result
from sonotrace.records import Frozen, read_record
from sonotrace.storage import staged_file

_MARKER = "spool.json"
_TRY = "+"
# Images are refused while there is still room for the results of those in hand.
_SPARE_BYTES = 256 * 2**20
_REMEMBERED_SECONDS = 30 * 86_400


class _Layout(Frozen):
    format: int = 1


class Spool:
    """Four folders that only their owner can open.

    Attributes:
        incoming: Acknowledged images. Each try that the process did not survive adds a `+`.
        outgoing: Results that the archive has not yet taken.
        sent: An empty file for each result that it took lately.
        failed: Files that could not be processed. Only a person removes them.
    """

    def __init__(self, folder: Path, most_bytes: int) -> None:
        self.incoming, self.outgoing = folder / "incoming", folder / "outgoing"
        self.sent, self.failed = folder / "sent", folder / "failed"
        self._folder, self._most_bytes = folder, most_bytes

    @contextmanager
    def held(self) -> Iterator[None]:
        """Make the folders, and keep other nodes out. The system frees a killed node's lock."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _descriptor(self._folder) as handle:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SonotraceError(
                    f"Another node is using {self._folder}. Stop it, or choose another --spool."
                ) from None
            self._prepare()
            yield

    def receive(self, image: bytes) -> Path:
        """Put an image safely on disk, under a name that owes nothing to its tags.

        Raises:
            OSError: There is no room for it.
        """
        if _size(self.incoming, self.outgoing, self.failed) + len(image) > self._most_bytes:
            raise OSError(errno.ENOSPC, "the spool is at its --spool-limit")
        if shutil.disk_usage(self._folder).free - len(image) < _SPARE_BYTES:
            raise OSError(errno.ENOSPC, "the spool's disk is nearly full")
        path = self.incoming / f"{hashlib.sha256(image).hexdigest()[:32]}.dcm"
        _write(path, image)
        return path

    def images(self) -> list[Path]:
        """List the images in order of arrival, but with any that may have caused a crash last."""
        return sorted(_oldest_first(self.incoming), key=tries)

    @contextmanager
    def trying(self, image: Path) -> Iterator[Path]:
        """Yield the image under a name that counts this try, if the process dies in the block."""
        marked = image.rename(image.with_name(image.name + _TRY))
        try:
            yield marked
        finally:
            if marked.exists():
                marked.rename(image)

    def queue(self, results: list[Result]) -> int:
        """Put results safely on disk, and return how many of them are new.

        Raises:
            OSError: There is no room for them.
        """
        # A capture can be far larger than the compressed image that the limit let in.
        if _size(self.outgoing) > self._most_bytes:
            raise OSError(errno.ENOSPC, "the results that wait have reached --spool-limit")
        places = self.outgoing, self.sent
        new = [r for r in results if not any((place / r.name).exists() for place in places)]
        for result in new:
            _write(self.outgoing / result.name, result.content)
        return len(new)

    def results(self) -> list[Path]:
        return _oldest_first(self.outgoing)

    def delivered(self, result: Path) -> None:
        """Delete a result, even from a disk that is too full to remember it."""
        with suppress(OSError):
            (self.sent / result.name).touch()
        result.unlink(missing_ok=True)

    def set_aside(self, file: Path) -> Path:
        kept = file.rename(self.failed / file.name.rstrip(_TRY))
        _flush(self.failed)
        return kept

    def forget_old(self) -> None:
        for mark, status in _files(self.sent):
            if time.time() - status.st_mtime > _REMEMBERED_SECONDS:
                mark.unlink()

    def _prepare(self) -> None:
        marker = self._folder / _MARKER
        if marker.exists():
            read_record(marker, _Layout, "choose another --spool")
        elif any(entry.name != "lost+found" for entry in self._folder.glob("[!.]*")):
            # The node deletes what it has dealt with, which must never be somebody's own files.
            raise SonotraceError(f"{self._folder} holds other files. Give --spool an empty folder.")
        else:
            _write(marker, _Layout().model_dump_json().encode())
            _flush(self._folder.parent)
        for part in (self.incoming, self.outgoing, self.sent, self.failed):
            part.mkdir(exist_ok=True)
            part.chmod(0o700)
            for half_written in part.glob(".sonotrace-*"):
                half_written.unlink()
        _flush(self._folder)


def tries(image: Path) -> int:
    """Return how often the process has died with this image in hand."""
    return len(image.name) - len(image.name.rstrip(_TRY))


def _files(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for file in folder.iterdir():
        # Another thread may move a file between the listing and the look at it.
        with suppress(FileNotFoundError):
            if not file.name.startswith("."):
                yield file, file.stat()


def _oldest_first(folder: Path) -> list[Path]:
    return [file for file, _ in sorted(_files(folder), key=lambda found: found[1].st_mtime_ns)]


def _size(*folders: Path) -> int:
    return sum(status.st_size for folder in folders for _, status in _files(folder))


def _write(path: Path, content: bytes) -> None:
    with staged_file(path) as stage:
        stage.touch(mode=0o600)
        stage.write_bytes(content)
    _flush(path.parent)


def _flush(folder: Path) -> None:
    """A file's name is safe only once its folder is on disk too."""
    with _descriptor(folder) as handle:
        os.fsync(handle)


@contextmanager
def _descriptor(folder: Path) -> Iterator[int]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        yield handle
    finally:
        os.close(handle)
