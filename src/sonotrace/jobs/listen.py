"""`sonotrace listen`."""

from collections.abc import Sequence
from contextlib import suppress
from threading import Event

from platformdirs import user_data_path

from sonotrace.errors import SonotraceError
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.paths import AnyPath, as_output
from sonotrace.pacs.node import Node
from sonotrace.pacs.peers import Archive, Door
from sonotrace.pacs.spool import Spool
from sonotrace.progress import log


def listen(
    archive: str,
    model: AnyPath | None = None,
    *,
    title: str = "SONOTRACE",
    port: int = 11112,
    callers: Sequence[str] = (),
    host: str | None = None,
    spool: AnyPath | None = None,
    spool_limit: float = 10,
    stop: Event | None = None,
) -> None:
    """Receive ultrasound by C-STORE and send the results to an archive, until interrupted.

    Args:
        archive: Where results go, as `TITLE@HOST:PORT`.
        model: A model folder. None is the ready-made model.
        title: The node's own AE title.
        port: The port to listen on. 0 takes any free one.
        callers: Who may send, each as `TITLE@ADDRESS`. With none, only this machine may.
        host: The address to listen on. By default loopback, or all if a caller is elsewhere.
        spool: Where images and results wait, if not in the user's data folder.
        spool_limit: The size of the spool, in GiB, at which images are refused.
        stop: Ends the node when another thread sets it.
    """
    door = Door.parse(title, host, port, [callers] if isinstance(callers, str) else callers)
    destination = Archive.parse(archive)
    if not 0 < spool_limit < 2**30:
        raise SonotraceError(f"--spool-limit {spool_limit:g} is not a size. Give GiB, as in 10.")
    folder = as_output(spool) if spool else user_data_path("sonotrace", appauthor=False) / "spool"
    predictor = Predictor(model)
    node = Node(door, destination, Spool(folder, round(spool_limit * 2**30)), predictor)
    for note in predictor.card.training.notes:
        log.warning("%s", note)
    with suppress(KeyboardInterrupt), node.running() as bound:
        log.info("Results go to %s, by way of %s. %s", destination, folder, predictor.card.notice)
        log.info("Listening as %s on %s, port %d (Ctrl+C stops).", title, door.host, bound)
        node.watch(stop or Event())
