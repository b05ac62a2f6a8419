"""Where the mass is, as one closed polygon."""

import numpy as np

from sonotrace.inference.assessment import Assessment
from sonotrace.inference.contour import Points


def polygon(answer: Assessment) -> Points | None:
    """Return the outline, or else the box. As in DICOM, (0, 0) is the first pixel's corner."""
    if answer.contour:
        points = list(answer.contour.points)
    elif answer.box:
        x, y, width, height = answer.box
        points = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    else:
        return None
    return np.array(points if points[0] == points[-1] else [*points, points[0]], dtype=np.float64)
