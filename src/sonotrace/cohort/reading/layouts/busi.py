"""BUSI (Al-Dhabyani et al., Data in Brief 2020). It has no patient ids."""

import re
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Finding
from sonotrace.cohort.reading.layouts.folders import label_folders, read_folders
from sonotrace.cohort.reading.layouts.layout import Layout
from sonotrace.cohort.reading.listing import Listing
from sonotrace.imaging import find_images
from sonotrace.progress import count

NAME = "BUSI"
_PUBLISHED = re.compile(r"(benign|malignant|normal) \(\d+\)(_mask(_\d+)?)?")


def _holds(folder: Path) -> bool:
    named = label_folders(folder).items()
    return any(any(sub.glob(f"{label} (*)_mask.png")) for label, sub in named)


def _read(root: Path) -> Listing:
    listing = read_folders(root, NAME, lambda file: bool(_PUBLISHED.fullmatch(file.stem)))
    added = tuple(file for file in find_images([root]) if not _PUBLISHED.fullmatch(file.stem))
    if not added:
        return listing
    message = f"{root}: {count(len(added), 'picture')} left out, for not being part of BUSI."
    return replace(listing, findings=[*listing.findings, Finding("ignored_file", message, added)])


LAYOUT = Layout(NAME, _holds, _read, lambda _, file: "_mask" not in file.stem)
