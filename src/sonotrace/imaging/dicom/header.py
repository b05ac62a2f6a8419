"""Reading a header quietly, and in bounded time and memory."""

import logging
import os
import re
import warnings
import zlib
from typing import BinaryIO, cast

from pydicom import Dataset, config, dcmread, uid
from pydicom.filereader import read_dataset, read_preamble
from pydicom.multival import MultiValue

from sonotrace.imaging.files import DAMAGED
from sonotrace.imaging.scan import UnreadableError

_MOST_READS = 150_000
_MOST_BYTES = 128 * 2**20
_SIDES = {"L": "left", "LEFT": "left", "R": "right", "RIGHT": "right", "B": "both", "BOTH": "both"}
# An abbreviation counts only beside "breast": RT is also real time, and L12 is a probe.
_SIDE_WORDS = {
    side: re.compile(rf"\b({word}|({short}) BREASTS?|BREASTS? ({short}))\b")
    for side, word, short in (
        ("left", "LEFT", "LT?"),
        ("right", "RIGHT", "RT?"),
        ("both", "BILAT(ERAL)?", "BIL|BOTH"),
    )
}
_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


def silence_pydicom() -> None:
    """Stop pydicom's warnings and logs, which quote the values of malformed tags."""
    config.settings.reading_validation_mode = config.IGNORE
    logging.getLogger("pydicom").propagate = False
    warnings.filterwarnings("ignore", module="pydicom")


def read_header(file: BinaryIO) -> Dataset:
    """Read up to the pixel data, and leave the file there. A deflated file is read whole."""
    silence_pydicom()
    deflated = _check_deflated(_rationed(file))
    file.seek(0)
    header = dcmread(_rationed(file), stop_before_pixels=not deflated, force=True)
    if not header.file_meta.get("TransferSyntaxUID"):
        implicit, little = header.original_encoding
        header.file_meta.TransferSyntaxUID = _SYNTAXES[bool(implicit), bool(little)]
    return header


def text(header: Dataset, keyword: str) -> str:
    """Return a tag's value without padding, or an empty string."""
    value = header.get(keyword)
    parts = value if isinstance(value, MultiValue) else [value or ""]
    return " ".join(map(str, parts)).strip(" \0")


def laterality(header: Dataset) -> str | None:
    """Return the side that the tags agree on. An image's own side narrows a series' "both"."""
    image, series = (
        _SIDES.get(text(header, keyword).upper()) for keyword in ("ImageLaterality", "Laterality")
    )
    if image and series not in (None, image, "both"):
        return None
    coded = image or series
    return coded if coded in ("left", "right") else _described_side(header) or coded


def _described_side(header: Dataset) -> str | None:
    """Return the side in the most specific description. Many scanners write it nowhere else."""
    anatomy = " ".join(
        text(code, "CodeMeaning")
        for region in header.get("AnatomicRegionSequence") or []
        for code in (region, *(region.get("AnatomicRegionModifierSequence") or []))
    )
    descriptions = [anatomy, text(header, "SeriesDescription")]
    # An order for one breast does not narrow an image that is tagged as both.
    if not (text(header, "ImageLaterality") or text(header, "Laterality")):
        descriptions.append(text(header, "StudyDescription"))
    for description in descriptions:
        words = re.sub("[^A-Z0-9]+", " ", description.upper())
        if sides := [side for side, pattern in _SIDE_WORDS.items() if pattern.search(words)]:
            return "both" if sides[1:] else sides[0]
    return None


class _Rationed:
    """A file that cannot be read for long: pydicom parses a zero-filled one 8 bytes at a time."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._reads = file, 0
        self._size = os.fstat(file.fileno()).st_size
        self.seek, self.tell = file.seek, file.tell

    def read(self, size: int = -1) -> bytes:
        self._reads += 1
        if self._reads > _MOST_READS or (self._size if size < 0 else size) > _MOST_BYTES:
            raise UnreadableError(DAMAGED)
        return self._file.read(size)


def _rationed(file: BinaryIO) -> BinaryIO:
    return cast(BinaryIO, _Rationed(file))


def _check_deflated(file: BinaryIO) -> bool:
    """Tell whether the file is deflated, and refuse it if pydicom would inflate too much."""
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, vr, length: tag.group != 2)
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return False
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while not inflater.eof and (chunk := file.read(2**14)):
        size += len(inflater.decompress(chunk))
        if size > _MOST_BYTES:
            raise UnreadableError(
                f"the deflated file is over the limit of {_MOST_BYTES >> 20} MiB; "
                "export it in another transfer syntax"
            )
    return True
