"""Where a file says that its tissue is, and at what scale (DICOM PS3.3 C.8.5.5)."""

import math

from pydicom import Dataset

from sonotrace.imaging.frames import Area, Region
from sonotrace.imaging.scan import UnsupportedError

_TWO_DIMENSIONAL = 1
_M_MODE_OR_SPECTRAL = {2, 3}
_TISSUE_OR_COLOUR_FLOW = {1, 2}
_CENTIMETRES = 3


def tissue_regions(header: Dataset) -> tuple[Region, ...]:
    """Return the declared panes from left to right, or else the whole frame."""
    frame = Area(0, 0, header.Columns, header.Rows)
    items = header.get("SequenceOfUltrasoundRegions") or []
    formats = {item.get("RegionSpatialFormat") for item in items}
    if formats & _M_MODE_OR_SPECTRAL and _TWO_DIMENSIONAL not in formats:
        raise UnsupportedError(
            "the file holds only an M-mode or Doppler trace; give a B-mode image"
        )
    declared = [
        Region(_area(item), _region_spacing(item))
        for item in items
        if item.get("RegionSpatialFormat") == _TWO_DIMENSIONAL
        and item.get("RegionDataType", 1) in _TISSUE_OR_COLOUR_FLOW
    ]
    if not declared:
        return (Region(frame, _pixel_spacing(header)),)
    if not all(_fits(region.area, frame) for region in declared):
        # The frame was resized or cropped after the scanner wrote its regions and their scale.
        return (Region(frame),)
    panes: list[Region] = []
    for area, spacing in sorted(declared, key=lambda region: -region.area.size):
        # A Doppler box is declared as a region on top of its pane.
        if all(_shared(area, pane.area).size < area.size / 2 for pane in panes):
            panes.append(Region(_shared(area, frame), spacing))
    return tuple(sorted(panes, key=lambda region: region.area))


def _area(item: Dataset) -> Area:
    left, top, right, bottom = (
        item.get(f"RegionLocation{corner}") or 0 for corner in ("MinX0", "MinY0", "MaxX1", "MaxY1")
    )
    return Area(left, top, right + 1, bottom + 1)


def _fits(area: Area, frame: Area) -> bool:
    # The last pixel is inclusive, but some scanners write one past it.
    inside = area.right <= frame.right + 1 and area.bottom <= frame.bottom + 1
    return inside and min(area.width, area.height) > 1


def _shared(a: Area, b: Area) -> Area:
    left, top = max(a.left, b.left), max(a.top, b.top)
    return Area(left, top, max(min(a.right, b.right), left), max(min(a.bottom, b.bottom), top))


def _region_spacing(item: Dataset) -> tuple[float, float] | None:
    if any(item.get(f"PhysicalUnits{axis}Direction") != _CENTIMETRES for axis in "XY"):
        return None
    x, y = (10 * abs(item.get(f"PhysicalDelta{axis}") or 0) for axis in "XY")
    return _plausible(x, y)


def _pixel_spacing(header: Dataset) -> tuple[float, float] | None:
    try:
        between_rows, between_columns = map(float, header.PixelSpacing)
    except AttributeError, TypeError, ValueError:
        return None
    return _plausible(between_columns, between_rows)


def _plausible(x: float, y: float) -> tuple[float, float] | None:
    return (x, y) if 0 < x < math.inf and 0 < y < math.inf else None
