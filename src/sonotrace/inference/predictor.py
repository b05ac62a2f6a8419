"""From a file to its assessment."""

from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, Scan, UnreadableError, UnsupportedError, read_scans
from sonotrace.inference.assessment import Assessment, ConceptReading, Status
from sonotrace.inference.card import ModelCard, model_folder
from sonotrace.inference.contour import traced
from sonotrace.inference.frames import MOST_FRAMES, Sighting, combine
from sonotrace.inference.runtime import LEAST_ULTRASOUND, Floats, Look, Runtime
from sonotrace.inference.still import read_still
from sonotrace.parallel import in_parallel

NO_MASS = "no mass found; cancer not excluded"
NOT_ULTRASOUND = "the image does not look like ultrasound; give a B-mode image of the breast"


class Predictor:
    """A model folder, or else the ready-made one, loaded. One predictor may serve many threads."""

    def __init__(self, model: str | PathLike[str] | None = None) -> None:
        folder = model_folder(model)
        self.card = ModelCard.read(folder)
        self._runtime = Runtime(folder, self.card.id)

    def assess(self, image: str | PathLike[str]) -> Assessment:
        """Assess a picture or a DICOM file. A bad file gets a status, not an exception."""
        try:
            return self._assess(Path(image), trace=False)
        except (UnreadableError, UnsupportedError) as error:
            return self._refusal(error)

    def examine(
        self,
        image: str | PathLike[str],
        frame: int | None = None,
        pane: int | None = None,
        box: Box | None = None,
    ) -> Assessment:
        """Assess a file as `assess` does, or where a reader points, and trace the mass's contour.

        Args:
            image: A picture or a DICOM file.
            frame: The frame to assess, from 0. It is 0 if only a pane or a box is given.
            pane: The pane to assess, from 0.
            box: The mass, in place of the locator's. It is not an outline, so it gives no contour.
                To a model that reads the whole image it only says which pane is meant.

        Raises:
            SonotraceError: The file has no such frame or pane, or the box is not on its tissue.
        """
        try:
            if frame is None and pane is None and box is None:
                return self._assess(Path(image), trace=True)
            panes = read_still(Path(image), frame or 0).panes(pane, box)
            return combine([self._sight(scan, box, trace=True) for scan in panes], asked_for=True)
        except (UnreadableError, UnsupportedError) as error:
            return self._refusal(error)

    def assess_all(self, images: Iterable[str | PathLike[str]]) -> Iterator[Assessment]:
        """Assess files on every core, in order, holding only a few at a time."""
        return in_parallel(self.assess, images)

    def _assess(self, image: Path, *, trace: bool) -> Assessment:
        scans = read_scans(image, MOST_FRAMES)
        return combine(list(in_parallel(partial(self._sight, trace=trace), scans)))

    def _refusal(self, error: UnreadableError | UnsupportedError) -> Assessment:
        status = Status.UNREADABLE if isinstance(error, UnreadableError) else Status.UNSUPPORTED
        return Assessment(self.card, status, str(error))

    def _sight(self, scan: Scan, drawn: Box | None = None, *, trace: bool = False) -> Sighting:
        x, y = scan.origin
        look = self._runtime.look(
            scan.pixels, drawn and drawn._replace(x=drawn.x - x, y=drawn.y - y)
        )
        if look.ultrasound < LEAST_ULTRASOUND:
            assessment = Assessment(self.card, Status.UNSUPPORTED, NOT_ULTRASOUND)
        elif not np.isfinite(look.logit):
            raise SonotraceError("The model's weights are damaged. Restore it, or train again.")
        elif look.confidence < self.card.least_confidence:
            assessment = Assessment(self.card, Status.NO_MASS, NO_MASS)
        else:
            assessment = Assessment(
                self.card,
                Status.OK,
                f"the most suspicious of {look.masses} masses" if look.masses > 1 else "",
                look.logit,
                self._readings(look),
                box=None if look.box is None else drawn or _in_file(look.box, scan),
                pane=scan.pane,
                contour=traced(look, scan) if trace and not drawn else None,
            )
        return Sighting(scan.frame, scan.frames, assessment, look.confidence)

    def _readings(self, look: Look) -> dict[str, ConceptReading]:
        if look.initial is None or look.edited is None:
            return {}
        rows = zip(self.card.concepts, look.initial.tolist(), look.edited.tolist(), strict=False)
        return {
            concept.name: ConceptReading(
                concept, tuple(initial[: len(concept.levels)]), tuple(edited[: len(concept.levels)])
            )
            for concept, initial, edited in rows
        }


def _in_file(box: Floats, scan: Scan) -> Box:
    corners = np.clip([box[:2], box[:2] + box[2:]], 0, scan.pixels.shape[::-1]) + scan.origin
    (left, top), (right, bottom) = corners.tolist()
    return Box(left, top, right - left, bottom - top)
