"""Pictures and DICOM in."""

from sonotrace.imaging.reader import Tags, find_images, read_mask, read_scans, read_tags
from sonotrace.imaging.scan import Box, Grey, Outline, Scan, UnreadableError, UnsupportedError

__all__ = [
    "Box",
    "Grey",
    "Outline",
    "Scan",
    "Tags",
    "UnreadableError",
    "UnsupportedError",
    "find_images",
    "read_mask",
    "read_scans",
    "read_tags",
]
