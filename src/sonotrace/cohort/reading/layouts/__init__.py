"""Data sets that are folders: the public ones as published, and one folder for each label."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from sonotrace.cohort.reading.layouts import (
    ardakani,
    breast,
    bus_bra,
    bus_uc,
    bus_uclm,
    busi,
    folders,
)
from sonotrace.cohort.reading.layouts.layout import Layout
from sonotrace.imaging import find_images

PUBLIC = (
    bus_bra.LAYOUT,
    breast.LAYOUT,
    bus_uclm.LAYOUT,
    bus_uc.LAYOUT,
    ardakani.LAYOUT,
    busi.LAYOUT,
)
PUBLIC_NAMES = frozenset(layout.name for layout in PUBLIC)


def layout_of(folder: Path) -> Layout | None:
    """Return the layout in which a folder is arranged, if any."""
    with suppress(OSError):
        return next((layout for layout in (*PUBLIC, folders.LAYOUT) if layout.holds(folder)), None)
    return None


def find_scans(paths: Sequence[Path]) -> list[Path]:
    """List the given files and the images in the given folders, less a layout's masks."""

    @cache
    def within(folder: Path) -> tuple[Layout, Path] | None:
        layout = layout_of(folder)
        above = within(folder.parent) if folder.parent != folder else None
        if layout is None or (above and layout not in PUBLIC and above[1] == folder.parent):
            return above
        return layout, folder

    def is_scan(file: Path) -> bool:
        file = Path(os.path.abspath(file))  # noqa: PTH100 (a link's name counts, not its target's)
        found = within(file.parent)
        return found is None or found[0].is_scan(found[1], file)

    given = set(paths)
    return [file for file in find_images(paths) if file in given or is_scan(file)]
