"""The storage node: receive, assess and send, each at its own pace, with the spool between them."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event

from sonotrace.errors import SonotraceError
from sonotrace.inference.predictor import Predictor
from sonotrace.pacs.assessor import assess_image
from sonotrace.pacs.peers import Archive, Door
from sonotrace.pacs.receiver import receiving
from sonotrace.pacs.sender import Sender
from sonotrace.pacs.spool import Spool
from sonotrace.progress import log

_IDLE_SECONDS = 0.5
_DISK_FAULT_SECONDS = 5
_TIDY_SECONDS = 3600


class Node:
    """A node that can be run once."""

    def __init__(self, door: Door, archive: Archive, spool: Spool, predictor: Predictor) -> None:
        if archive.title == door.title:
            raise SonotraceError(
                f"The node and the archive are both called {door.title}, so results could be sent "
                "back here and lost. Choose another --title."
            )
        self._door, self._spool, self._predictor = door, spool, predictor
        self._sender = Sender(door.title, archive, spool)
        self._received, self._assessed, self._stopping = Event(), Event(), Event()
        self._workers: list[Future[None]] = []
        self._tidy_at = time.monotonic()

    @contextmanager
    def running(self) -> Iterator[int]:
        """Work while the block runs, and yield the port. What is left over waits in the spool."""
        with self._spool.held(), ThreadPoolExecutor(2) as pool:
            try:
                with receiving(self._door, self._spool, self._received.set) as port:
                    self._workers = [
                        pool.submit(self._repeat, self._assess, self._received),
                        pool.submit(self._repeat, self._send, self._assessed),
                    ]
                    yield port
            finally:
                for event in (self._stopping, self._received, self._assessed):
                    event.set()

    def watch(self, stop: Event) -> None:
        """Return once `stop` is set. A worker's death is raised: no image may wait in vain."""
        while not stop.is_set():
            for ended in wait(self._workers, _IDLE_SECONDS, FIRST_COMPLETED).done:
                ended.result()

    def _repeat(self, work: Callable[[], None], prompt: Event) -> None:
        while not self._stopping.is_set():
            prompt.clear()
            try:
                work()
            except OSError as error:
                log.error("Work is held up: %s. Nothing is lost.", error.strerror)
                self._stopping.wait(_DISK_FAULT_SECONDS)
            else:
                prompt.wait(_IDLE_SECONDS)

    def _assess(self) -> None:
        for image in self._spool.images():
            if self._stopping.is_set():
                return
            assess_image(image, self._spool, self._predictor)
            self._assessed.set()

    def _send(self) -> None:
        self._sender.send_due(self._stopping.is_set)
        if time.monotonic() >= self._tidy_at:
            self._spool.forget_old()
            self._tidy_at = time.monotonic() + _TIDY_SECONDS
