"""The one way from a file to scans."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from sonotrace.imaging.bmode import check_b_mode
from sonotrace.imaging.files import is_dicom, opened
from sonotrace.imaging.finder import find_images
from sonotrace.imaging.frames import Frames, Region, whole
from sonotrace.imaging.mask import read_mask
from sonotrace.imaging.panes import find_panes
from sonotrace.imaging.picture import picture_frames
from sonotrace.imaging.scan import Scan, UnsupportedError
from sonotrace.imaging.tags import Tags, read_tags

__all__ = ["Tags", "find_images", "read_mask", "read_scans", "read_tags"]

_SPARE_FRAMES = 8


def read_scans(path: Path, most_frames: int = 1) -> Iterator[Scan]:
    """Yield each pane of at most `most_frames` evenly spaced frames. One frame is the middle.

    Panes that are not B-mode are skipped. If that leaves nothing, the B-mode frame nearest the
    middle, of a few others, stands in.

    Raises:
        UnreadableError: The file, or a frame that was asked for, cannot be decoded.
        UnsupportedError: Nothing in the file is B-mode breast ultrasound.
    """
    if most_frames < 1:
        raise ValueError("most_frames must be at least 1")
    with opened(path) as file:
        frames = frames_of(file)
        chosen = _evenly_spaced(most_frames, frames.count)
        spare = [i for i in _evenly_spaced(_SPARE_FRAMES, frames.count) if i not in chosen]
        spare.sort(key=lambda index: abs(index - frames.count // 2))
        refusal, found = None, False
        for index in chosen + spare:
            if found and index in spare:
                break
            for pane in panes_of(frames, index):
                if isinstance(pane, Scan):
                    found = True
                    yield pane
                else:
                    refusal = refusal or pane
        if refusal and not found:
            raise refusal


def frames_of(file: BinaryIO) -> Frames:
    """Open a picture or a DICOM file, without decoding a frame."""
    if not is_dicom(file):
        return picture_frames(file)
    from sonotrace.imaging.dicom.pixels import dicom_frames

    return dicom_frames(file)


def _evenly_spaced(most: int, count: int) -> list[int]:
    """Return the middle frame of each of `most` equal parts of a loop."""
    parts = min(most, count)
    return [(2 * part + 1) * count // (2 * parts) for part in range(parts)]


def panes_of(frames: Frames, index: int) -> Iterator[Scan | UnsupportedError]:
    """Yield each pane of a frame, or why it is not B-mode."""
    shown = frames.decode(index)
    grey = shown if shown.ndim == 2 else np.asarray(Image.fromarray(shown).convert("L"))
    size = grey.shape[1], grey.shape[0]
    panes = [
        Region(area.within(region.area), region.spacing)
        for region in frames.regions or [Region(whole(grey))]
        for area in find_panes(grey[region.area.slices])
    ]
    for number, (area, spacing) in enumerate(panes):
        pixels = grey[area.slices].copy()
        try:
            check_b_mode(pixels, shown[area.slices])
        except UnsupportedError as refusal:
            yield refusal
        else:
            yield Scan(pixels, size, (area.left, area.top), spacing, index, frames.count, number)
