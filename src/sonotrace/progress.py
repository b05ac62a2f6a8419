"""Messages and progress, both on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator

log = logging.getLogger("sonotrace")

_SECONDS_BETWEEN_LINES = 20


def track[Item](items: Iterable[Item], activity: str, total: int) -> Iterator[Item]:
    """Yield `items` and show the time left: as a bar on a terminal, otherwise as log lines."""
    from rich.console import Console

    console = Console(stderr=True)
    if console.is_terminal and log.isEnabledFor(logging.INFO):
        from rich.progress import track as bar

        yield from bar(items, activity, total, console=console, transient=True)
        return
    started = reported = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        if now - reported >= _SECONDS_BETWEEN_LINES and done < total:
            minutes, seconds = divmod(round((now - started) / done * (total - done)), 60)
            log.info("%s: %d of %d, %d:%02d left", activity, done, total, minutes, seconds)
            reported = now


def count(number: int, noun: str) -> str:
    """Return "1 image" or "1,875 images"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
