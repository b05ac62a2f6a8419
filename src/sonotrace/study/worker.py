"""Working through a schedule, beside any other workers."""

import time
from collections.abc import Callable, Sequence

from filelock import Timeout

from sonotrace.errors import SonotraceError
from sonotrace.progress import log
from sonotrace.study.conduct import conduct
from sonotrace.study.schedule import Run
from sonotrace.study.store import Store

_SECONDS_BETWEEN_LOOKS = 1


def work(runs: Sequence[Run], store: Store, after_each: Callable[[], None]) -> dict[Run, str]:
    """Finish every run that can be finished, and return why each of the others cannot.

    A worker takes the first run that is free. It stays until all are done, so that it can take
    over from one that dies.
    """
    failed: dict[Run, str] = {}

    def take(run: Run) -> bool:
        if run.locator in failed:
            failed[run] = "Its locator failed."
            return True
        if run.locator and store.pending(run.locator):
            return False
        try:
            with store.lock(run.key).acquire(blocking=False):
                if store.pending(run):
                    log.info("Run %d of %d: %s.", runs.index(run) + 1, len(runs), run.title)
                    conduct(run, store)
        except Timeout:
            return False
        except SonotraceError as error:
            log.warning("That run failed, and the study goes on. %s", error)
            failed[run] = str(error)
        return True

    waiting = False
    while left := [run for run in runs if run not in failed and store.pending(run)]:
        if any(map(take, left)):
            waiting = False
            after_each()
            continue
        if not waiting:
            log.info("Waiting for other workers.")
        waiting = True
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return failed
