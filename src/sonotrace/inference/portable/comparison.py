"""Whether an exported file answers as its model does."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from PIL import Image

from sonotrace.errors import SonotraceError
from sonotrace.imaging import UnreadableError, UnsupportedError
from sonotrace.inference.assessment import Assessment, Status
from sonotrace.inference.card import Calibration
from sonotrace.inference.portable.answer import STATUSES
from sonotrace.inference.portable.graph import LOG_ODDS
from sonotrace.inference.predictor import Predictor
from sonotrace.inference.runtime import Runtime, session_options
from sonotrace.inference.still import Still, read_still

TOLERANCE = 0.01

# A probability moves by at most a quarter as much as its log-odds.
_LOG_ODDS_TOLERANCE = 4 * TOLERANCE
_BOX_TOLERANCE = 1


@dataclass(frozen=True)
class Agreement:
    """How a file compared with its model.

    Attributes:
        images: How many images both were given.
        answered: How many of those got a probability.
        largest_gap: The largest difference in probability, with those held back by a status.
    """

    images: int
    answered: int
    largest_gap: float


class Reference:
    """A model folder, loaded, as the standard for a file that was exported from it."""

    def __init__(self, folder: Path) -> None:
        self._predictor = Predictor(folder)
        self.card = self._predictor.card
        self._runtime = Runtime(folder, self.card.id)

    def compare(self, file: Path, images: Iterable[Path]) -> Agreement:
        """Give each image's first frame to both, and raise `SonotraceError` if they differ.

        A model may answer none of the images, or be so sure that every probability is 0 or 1. So
        the log-odds are compared as well, before the status holds them back.
        """
        model = onnx.load_from_string(file.read_bytes())
        model.graph.output.add(name=LOG_ODDS)
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), session_options(), ["CPUExecutionProvider"]
        )
        names = [output.name for output in session.get_outputs()]
        statuses, gaps = [], []
        for image in images:
            still = first_frame(image)
            grey = np.asarray(Image.fromarray(still.pixels).convert("L"))
            given = dict(zip(names, session.run(names, {"pixels": grey}), strict=True))
            answer = self._predictor.examine(image, frame=0)
            if (status := STATUSES[given["status"]]) is not answer.status:
                raise _disagreement(image, "status", status, answer.status)
            compared = list(_numbers(answer))
            if (log_odds := self._log_odds(still)) is not None:
                compared.append((LOG_ODDS, log_odds, _LOG_ODDS_TOLERANCE))
                ours, theirs = map(Calibration().probability, (log_odds, float(given[LOG_ODDS])))
                gaps.append(abs(ours - theirs))
            for name, wanted, tolerance in compared:
                if not np.allclose(given[name], wanted, rtol=0, atol=tolerance, equal_nan=True):
                    raise _disagreement(image, name, given[name].round(3), np.round(wanted, 3))
            statuses.append(status)
        return Agreement(len(statuses), statuses.count(Status.OK), max(gaps))

    def _log_odds(self, still: Still) -> float | None:
        """Return what the network makes of a frame, if the reader lets it see the frame."""
        try:
            look = self._runtime.look(still.panes()[0].pixels)
        except UnsupportedError:
            return None
        return Assessment(self.card, Status.OK, logit=look.logit).log_odds


def first_frame(image: Path) -> Still:
    """Read what is compared of an image, or say why it cannot be."""
    try:
        return read_still(image, 0)
    except (UnreadableError, UnsupportedError) as error:
        raise SonotraceError(f"{image} is of no use to --check-on: {error}.") from error


def _numbers(answer: Assessment) -> Iterator[tuple[str, float | list[float], float]]:
    """Yield each numeric output's name, its right value, and how far it may stray."""
    yield "probability", math.nan if answer.probability is None else answer.probability, TOLERANCE
    scores = [reading.score for reading in answer.concepts.values()]
    yield "concept_scores", scores or math.nan, TOLERANCE
    yield "box", list(answer.box or [math.nan]), _BOX_TOLERANCE


def _disagreement(image: Path, name: str, given: object, wanted: object) -> SonotraceError:
    return SonotraceError(
        f"For {image.name}, the exported file's {name} is {given} and the model's is {wanted}, so "
        "nothing was written. The file takes one grey pane: for dual views, colour and screens "
        "with other pictures on them, use `sonotrace serve`."
    )
