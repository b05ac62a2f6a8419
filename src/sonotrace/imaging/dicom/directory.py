"""DICOMDIR, the index of a disc or export."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

from pydicom import dcmread

from sonotrace.imaging.dicom.header import silence_pydicom


def indexed_files(file: BinaryIO, folder: Path) -> Iterator[Path]:
    """Yield the files that an index in `folder` refers to, whether or not they are there."""

    @cache
    def spellings(parent: Path) -> dict[str, str]:
        # The index is in capitals, but a disc is often mounted in lower case.
        return {entry.name.upper(): entry.name for entry in parent.glob("*")}

    silence_pydicom()
    for record in dcmread(file).DirectoryRecordSequence:
        reference = record.get("ReferencedFileID") or []
        parts = [reference] if isinstance(reference, str) else list(reference)
        if not parts or any(part == ".." or Path(part).name != part for part in parts):
            continue
        path = folder
        for part in parts:
            path /= part if (path / part).exists() else spellings(path).get(part.upper(), part)
        yield path
