"""Reviews and uploads on this machine, each under the SHA-256 of its image file."""

import hashlib
import shutil
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO, cast

from sonotrace.records import Frozen, read_record
from sonotrace.service.review import Review
from sonotrace.storage import staged_file

FORMAT = 1
_MOST_STATES = 100


class _Record(Frozen):
    format: int = FORMAT


class _History(_Record):
    states: tuple[Review, ...] = ()


class _Upload(_Record):
    name: str


def digest_of(file: BinaryIO) -> str:
    """Return the key of an image file's content."""
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


class Store:
    """A folder of `reviews/` and `uploads/`, which only their owner can open."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._reviews, self._uploads = self.folder / "reviews", self.folder / "uploads"
        for part in (self._reviews, self._uploads):
            part.mkdir(mode=0o700, parents=True, exist_ok=True)

    def history(self, digest: str) -> tuple[Review, ...]:
        """Return the states of an image's review, the current one last."""
        path = self._reviews / f"{digest}.json"
        return read_record(path, _History, "remove it").states if path.exists() else ()

    def keep(self, digest: str, states: tuple[Review, ...]) -> None:
        _write(self._reviews / f"{digest}.json", _History(states=states[-_MOST_STATES:]))

    def uploads(self) -> dict[Path, str]:
        """Return each uploaded file, and the name that it came with."""
        records = sorted(self._uploads.glob("*.json"))
        return {
            record.with_suffix(""): read_record(record, _Upload, "remove it").name
            for record in records
        }

    def add_upload(self, file: BinaryIO, name: str) -> Path:
        path = self._uploads / digest_of(file)
        file.seek(0)
        with staged_file(path) as stage, stage.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        _write(path.with_suffix(".json"), _Upload(name=name))
        return path

    def remove_upload(self, path: Path) -> None:
        """Delete the copy and its name. Its review stays, for any other copy of the image."""
        path.unlink(missing_ok=True)
        path.with_suffix(".json").unlink(missing_ok=True)


def _write(path: Path, record: _Record) -> None:
    with staged_file(path) as stage:
        stage.write_text(record.model_dump_json(), encoding="utf-8")
