"""From the spool's images to its results."""

from pathlib import Path

from sonotrace.errors import SonotraceError
from sonotrace.imaging import UnsupportedError
from sonotrace.inference.predictor import Predictor
from sonotrace.pacs.results import make_results
from sonotrace.pacs.source import read_source
from sonotrace.pacs.spool import Spool, tries
from sonotrace.progress import count, log

_MOST_TRIES = 5


def assess_image(image: Path, spool: Spool, predictor: Predictor) -> None:
    """Take an image out of the queue: for its results, as none of our business, or as a failure.

    Raises:
        OSError: The results cannot be stored yet. The image stays where it is.
    """
    if tries(image) >= _MOST_TRIES:
        _fail(image, spool, f"the node was stopped {tries(image)} times while assessing it")
        return
    with spool.trying(image) as file:
        try:
            source = read_source(file)
            answer = predictor.examine(file)
            results = make_results(source, answer)
        except UnsupportedError as error:
            log.info("%s: discarded, because %s.", image.name, error)
        except SonotraceError as error:
            _fail(file, spool, str(error))
            return
        except Exception as error:
            # One odd file must not stop the node, and a library's message may quote its tags.
            _fail(file, spool, f"it met an unexpected {type(error).__name__}")
            return
        else:
            new = spool.queue(results)
            log.info("%s: %s, %s.", image.name, answer.status, count(new, "new result"))
        file.unlink()


def _fail(file: Path, spool: Spool, reason: str) -> None:
    log.error("No result for %s: %s.", spool.set_aside(file), reason.rstrip("."))
