"""Which files in a folder are images."""

from collections.abc import Iterable, Iterator
from os.path import isdir, isfile, realpath
from pathlib import Path

from sonotrace.imaging.files import is_dicom, opened
from sonotrace.imaging.scan import UnreadableError

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".dcm", ".dicom"}
_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


def find_images(paths: Iterable[Path]) -> list[Path]:
    """List the given files, and the images in the given folders and DICOMDIRs, each once.

    What is named but missing or closed to us is listed too, so that reading it reports the fault.
    """
    found: dict[tuple[str, str], Path] = {}
    walked: set[str] = set()
    for path in paths:
        if isdir(path):  # noqa: PTH112 (Path.is_dir raises when permission is denied)
            files = sorted(_walk(path, walked))
        else:
            files = _indexed(path) if _is_index(path) else [path]
        for file in files:
            found.setdefault((realpath(file.parent), file.name), file)
    return list(found.values())


def _walk(folder: Path, walked: set[str]) -> Iterator[Path]:
    if (real := realpath(folder)) in walked:
        return
    walked.add(real)
    try:
        # Links come last, so that a folder is known by its own name.
        entries = sorted(folder.iterdir(), key=lambda entry: (entry.is_symlink(), entry))
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
            continue
        if isdir(entry):  # noqa: PTH112
            yield from _walk(entry, walked)
        elif _is_index(entry):
            yield from (file for file in _indexed(entry) if file != entry)
        elif entry.suffix.lower() in SUFFIXES or _may_be_dicom(entry):
            yield entry


def _is_index(path: Path) -> bool:
    return path.stem.upper() == "DICOMDIR"


def _indexed(index: Path) -> list[Path]:
    from sonotrace.imaging.dicom.directory import indexed_files

    try:
        with opened(index) as file:
            return sorted(indexed_files(file, index.parent))
    except UnreadableError:
        return [index]


def _may_be_dicom(path: Path) -> bool:
    """Exports name files `IM0001` or by UID, so only the content tells."""
    if not isfile(path):  # noqa: PTH113
        return False
    try:
        with path.open("rb") as file:
            return is_dicom(file)
    except OSError:
        return not path.suffix[1:].isalpha()
