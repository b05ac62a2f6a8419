"""Work on every core, in order and in bounded memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor


def cores() -> int:
    """Return how many cores this process may use."""
    return os.process_cpu_count() or 1


def in_parallel[In, Out](work: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
    """Map on threads, only a little ahead of the consumer."""
    workers = cores()
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, items, buffersize=4 * workers)
