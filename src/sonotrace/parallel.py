"""Work on every core, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def cores() -> int:
    """Return how many cores this process may use."""
    return os.process_cpu_count() or 1


def in_parallel[In, Out](work: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
    """Map on threads. Unlike `Executor.map`, this runs only a little ahead of its consumer."""
    workers = cores()
    pending: deque[Future[Out]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
