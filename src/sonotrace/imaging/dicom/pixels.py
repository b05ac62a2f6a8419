"""A DICOM file's frames, decoded one at a time from the open file."""

import os
import struct
from io import BytesIO
from typing import BinaryIO

from pydicom import Dataset, uid
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.utils import as_pixel_options

from sonotrace.imaging import limits
from sonotrace.imaging.dicom import jpeg
from sonotrace.imaging.dicom.header import read_header
from sonotrace.imaging.dicom.photometric import displayed
from sonotrace.imaging.dicom.regions import tissue_regions
from sonotrace.imaging.dicom.scope import check_scope
from sonotrace.imaging.files import DAMAGED
from sonotrace.imaging.frames import Frames, Pixels
from sonotrace.imaging.scan import UnreadableError

_ITEM = b"\xfe\xff\x00\xe0"
_END_OF_ITEMS = b"\xfe\xff\xdd\xe0"
_MOST_FRAGMENTS = 200_000
_VIDEO_RANGE = "YBR_PARTIAL_422"


def dicom_frames(file: BinaryIO) -> Frames:
    """Check a file's header, and return its frames."""
    header = read_header(file)
    check_scope(header)
    options = as_pixel_options(header, pixel_keyword="PixelData")
    count = options["number_of_frames"]
    limits.check_pixels(header.Columns, header.Rows)
    limits.check_frames(count, limits.MOST_FRAMES)
    if count < 1 or header.SamplesPerPixel not in (1, 3) or header.BitsAllocated > 32:
        raise UnreadableError(DAMAGED)

    syntax = header.file_meta.TransferSyntaxUID
    plugin = jpeg.PLUGIN if jpeg.is_available(syntax) else ""
    if not plugin and syntax not in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        raise UnreadableError(
            "the transfer syntax is video or private; export uncompressed, RLE or JPEG frames"
        )
    if "PixelData" in header:
        file = BytesIO(header.PixelData)
    else:
        options["pixel_vr"] = _enter_pixel_data(file, syntax)
    start = file.tell()
    if syntax.is_encapsulated:
        _check_fragments(file)
    else:
        options["photometric_interpretation"] = _native_layout(header, count, file)
    video_range = header.PhotometricInterpretation == _VIDEO_RANGE

    def decode(index: int) -> Pixels:
        file.seek(start)
        samples, found = get_decoder(syntax).as_array(
            file, index=index, raw=True, decoding_plugin=plugin, **options
        )
        # pydicom corrects the tag from a JPEG frame's own markers.
        kind = str(found["photometric_interpretation"])
        return displayed(samples, _VIDEO_RANGE if video_range and "YBR" in kind else kind, header)

    return Frames(count, decode, tissue_regions(header))


def _enter_pixel_data(file: BinaryIO, syntax: uid.UID) -> str:
    """Step from the element's tag to its value, and return its value representation."""
    element = file.read(8)
    order = "<" if syntax.is_little_endian else ">"
    if not element.startswith(struct.pack(f"{order}HH", 0x7FE0, 0x0010)):
        raise UnreadableError("the file has no pixel data; export it again with its images")
    # Some files are implicit whatever they declare. As a length, each of these would be odd.
    if element[4:6] in (b"OB", b"OW", b"UN"):
        file.seek(4, os.SEEK_CUR)
    return "OB" if element[4:6] == b"OB" else "OW"


def _native_layout(header: Dataset, count: int, file: BinaryIO) -> str:
    """Check that every frame is there, and return the layout that the data's length shows."""
    # pydicom unpacks halved chroma only under the name of the full range.
    layout: str = header.PhotometricInterpretation.replace(_VIDEO_RANGE, "YBR_FULL_422")
    length = -file.tell() + file.seek(0, os.SEEK_END)
    needed = count * header.Rows * header.Columns * header.SamplesPerPixel * header.BitsAllocated
    if 8 * length >= needed:
        # Decompressing JPEG restores the full chroma, but often leaves the tag.
        return "YBR_FULL" if layout == "YBR_FULL_422" else layout
    if layout == "YBR_FULL_422" and 12 * length >= needed:
        return layout
    raise UnreadableError(DAMAGED)


def _check_fragments(file: BinaryIO) -> None:
    """Refuse a loop that is cut short, even if the frames that are asked for are whole."""
    for _ in range(_MOST_FRAGMENTS):
        tag, length = struct.unpack("<4sL", file.read(8))
        if tag == _END_OF_ITEMS:
            return
        if tag != _ITEM:
            break
        file.seek(length, os.SEEK_CUR)
    raise UnreadableError(DAMAGED)
