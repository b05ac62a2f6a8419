"""Read, locate, zoom, describe: the path from pixels to an assessment."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box, Grey, Scan, UnreadableError, UnsupportedError, read_scans
from sonotrace.imaging.view import view, whole_window, working_copy, zoom_window
from sonotrace.inference.assessment import Assessment, ConceptReading, Status
from sonotrace.inference.card import GRAPH, ModelCard
from sonotrace.inference.frames import MOST_FRAMES, Sighting, combine
from sonotrace.inference.locating import Contour, Mass, find_mass, measured
from sonotrace.inference.runtime import Look, Runtime
from sonotrace.inference.still import read_still
from sonotrace.parallel import in_parallel

NO_MASS = "no mass found; cancer not excluded"


class Predictor:
    """A model folder, loaded. One predictor may serve many threads."""

    def __init__(self, model: str | PathLike[str]) -> None:
        self.card = ModelCard.read(Path(model))
        self._runtime = Runtime(Path(model) / GRAPH, self.card.id)

    def assess(self, image: str | PathLike[str]) -> Assessment:
        """Assess a picture or a DICOM file. A bad file gets a status, not an exception."""
        try:
            return combine([self._sight(scan) for scan in read_scans(Path(image), MOST_FRAMES)])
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
                scans = read_scans(Path(image), MOST_FRAMES)
                return combine([self._sight(scan, traced=True) for scan in scans])
            panes = read_still(Path(image), frame or 0).panes(pane, box)
            return combine([self._sight(scan, box, traced=True) for scan in panes], asked_for=True)
        except (UnreadableError, UnsupportedError) as error:
            return self._refusal(error)

    def assess_all(self, images: Iterable[str | PathLike[str]]) -> Iterator[Assessment]:
        """Assess files on every core, in order, holding only a few at a time."""
        return in_parallel(self.assess, images)

    def _refusal(self, error: UnreadableError | UnsupportedError) -> Assessment:
        status = Status.UNREADABLE if isinstance(error, UnreadableError) else Status.UNSUPPORTED
        return Assessment(self.card, status, str(error))

    def _sight(self, scan: Scan, drawn: Box | None = None, *, traced: bool = False) -> Sighting:
        pixels = working_copy(scan.pixels)
        side, zoom = self.card.preprocessing.side, self.card.preprocessing.zoom
        if drawn and zoom:
            close = view(pixels, zoom_window(_in_working(drawn, pixels, scan), zoom, pixels), side)
            described = self._describe([*map(self._runtime.look, (close, close[:, ::-1]))])
            return Sighting(scan.frame, scan.frames, replace(described, box=drawn, pane=scan.pane))
        looks, mass = self._looks(pixels)
        if not looks:
            return Sighting(scan.frame, scan.frames, Assessment(self.card, Status.NO_MASS, NO_MASS))
        assessment = replace(self._describe(looks), pane=scan.pane)
        if mass is None:
            return Sighting(scan.frame, scan.frames, assessment, 1)
        contour = _contour(mass, pixels, scan) if traced else None
        assessment = replace(assessment, box=_in_file(mass.box, pixels, scan), contour=contour)
        return Sighting(scan.frame, scan.frames, assessment, mass.confidence)

    def _looks(self, pixels: Grey) -> tuple[list[Look], Mass | None]:
        """Return the looks that describe the mass: none if there is no mass to be found."""
        side, zoom = self.card.preprocessing.side, self.card.preprocessing.zoom
        window = whole_window(pixels)
        wide = self._runtime.look(view(pixels, window, side))
        if zoom is None or wide.outline is None:
            return [wide], None
        mass = find_mass(wide.outline, window)
        if mass is None:
            return [], None
        window = zoom_window(mass.box, zoom, pixels)
        close = self._runtime.look(view(pixels, window, side))
        if close.outline is not None:
            mass = find_mass(close.outline, window) or mass
        recentred = view(pixels, zoom_window(mass.box, zoom, pixels), side)
        return [close, self._runtime.look(recentred[:, ::-1])], mass

    def _describe(self, looks: list[Look]) -> Assessment:
        # The classifier is linear, so the mean logit is the logit of the mean concepts.
        logit = float(np.mean([look.logit for look in looks]))
        if not np.isfinite(logit):
            raise SonotraceError("The model's weights are damaged. Restore it, or train again.")
        readings = {}
        for index, concept in enumerate(self.card.concepts):
            place = index, slice(len(concept.levels))
            initial = [look.initial[place] for look in looks if look.initial is not None]
            edited = [look.edited[place] for look in looks if look.edited is not None]
            readings[concept.name] = ConceptReading(
                concept,
                tuple(np.mean(initial, axis=0).tolist()),
                tuple(np.mean(edited, axis=0).tolist()),
            )
        return Assessment(self.card, Status.OK, logit=logit, concepts=readings)


def _in_file(box: Box, working: Grey, scan: Scan) -> Box:
    height, width = scan.pixels.shape
    scale = width / working.shape[1]
    left, right = np.clip([box.x * scale, (box.x + box.width) * scale], 0, width).tolist()
    top, bottom = np.clip([box.y * scale, (box.y + box.height) * scale], 0, height).tolist()
    return Box(scan.origin[0] + left, scan.origin[1] + top, right - left, bottom - top)


def _in_working(box: Box, working: Grey, scan: Scan) -> Box:
    scale = working.shape[1] / scan.pixels.shape[1]
    x, y = box.x - scan.origin[0], box.y - scan.origin[1]
    return Box(x * scale, y * scale, box.width * scale, box.height * scale)


def _contour(mass: Mass, working: Grey, scan: Scan) -> Contour | None:
    height, width = scan.pixels.shape
    edge = np.clip(mass.edge() * width / working.shape[1], 0, (width, height))
    if not len(edge) or not np.ptp(edge, axis=0).all():
        return None
    return measured(np.add(edge, scan.origin), scan.spacing)
