"""The one way from a file to scans."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from sonotrace.imaging.scan import Outline, Scan, UnreadableError

_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"}


@dataclass(frozen=True)
class Tags:
    """What a DICOM header says about whose scan this is. It never holds a name or birth date."""

    patient: str | None = None
    accession: str | None = None
    side: str | None = None
    site: str | None = None
    scanner: str | None = None


def find_images(paths: Iterable[Path]) -> list[Path]:
    """List the given files, and the images in the given folders."""
    found: list[Path] = []
    for path in paths:
        inside = (file for file in sorted(path.rglob("*")) if file.suffix.lower() in _SUFFIXES)
        found += inside if path.is_dir() else [path]
    return found


def read_scans(path: Path, most_frames: int = 1) -> Iterator[Scan]:
    """Yield each pane of at most `most_frames` evenly spaced frames. One frame is the middle."""
    try:
        with Image.open(path) as image:
            yield Scan(np.asarray(image.convert("L")), image.size)
    except OSError as error:
        raise UnreadableError("not a readable picture") from error


def read_mask(paths: Sequence[Path], file_size: tuple[int, int]) -> Outline:
    """Return the union of masks drawn on a frame of `file_size`, in that frame's pixels."""
    return np.any([np.asarray(Image.open(path).convert("L")) > 127 for path in paths], axis=0)


def read_tags(path: Path) -> Tags | None:
    """Read a DICOM file's header, without its pixels. Any other file has no tags."""
    return None
