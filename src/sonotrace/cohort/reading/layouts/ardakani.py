"""Ardakani: "1 Benign Image.bmp", with its Mask, and a Lesion cut-out that is no scan."""

from pathlib import Path

from sonotrace.cohort.reading.layouts.folders import is_scan, label_folders, read_folders
from sonotrace.cohort.reading.layouts.layout import Layout
from sonotrace.cohort.reading.listing import Listing

NAME = "Ardakani"


def _holds(folder: Path) -> bool:
    named = label_folders(folder).items()
    return any(any(sub.glob(f"* {label.title()} Image.*")) for label, sub in named)


def _is_whole(file: Path) -> bool:
    return "lesion" not in file.stem.casefold()


def _read(root: Path) -> Listing:
    return read_folders(root, NAME, _is_whole)


LAYOUT = Layout(NAME, _holds, _read, lambda root, file: _is_whole(file) and is_scan(root, file))
