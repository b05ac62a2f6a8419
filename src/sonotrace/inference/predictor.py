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
from sonotrace.inference.locating import Mass, find_mass
from sonotrace.inference.runtime import Look, Runtime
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
        except UnreadableError as error:
            return Assessment(self.card, Status.UNREADABLE, str(error))
        except UnsupportedError as error:
            return Assessment(self.card, Status.UNSUPPORTED, str(error))

    def assess_all(self, images: Iterable[str | PathLike[str]]) -> Iterator[Assessment]:
        """Assess files on every core, in order, holding only a few at a time."""
        return in_parallel(self.assess, images)

    def _sight(self, scan: Scan) -> Sighting:
        pixels = working_copy(scan.pixels)
        looks, mass = self._looks(pixels)
        if not looks:
            return Sighting(scan.frame, scan.frames, Assessment(self.card, Status.NO_MASS, NO_MASS))
        assessment = self._describe(looks)
        if mass is None:
            return Sighting(scan.frame, scan.frames, assessment, 1)
        assessment = replace(assessment, box=_in_file(mass.box, pixels, scan))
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
