"""BUS_UC: images and masks by label, and all of them once more in All/."""

from pathlib import Path

from sonotrace.cohort.reading.layouts.folders import is_scan, label_folders, read_folders
from sonotrace.cohort.reading.layouts.layout import Layout
from sonotrace.cohort.reading.listing import Listing

NAME = "BUS_UC"


def _holds(folder: Path) -> bool:
    return (folder.name == NAME or (folder / "All").is_dir()) and any(
        (sub / "images").is_dir() and (sub / "masks").is_dir()
        for sub in label_folders(folder).values()
    )


def _read(root: Path) -> Listing:
    return read_folders(root, NAME, lambda file: not file.is_relative_to(root / "All"))


LAYOUT = Layout(NAME, _holds, _read, is_scan)
