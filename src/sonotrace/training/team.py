"""The processes that a launcher started, and what they tell each other.

Outside `together`, a process is a team of one and sends nothing.
"""

import itertools
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import distributed
from torch.distributed.rendezvous import rendezvous

from sonotrace.errors import SonotraceError
from sonotrace.parallel import in_parallel
from sonotrace.progress import log

# torchrun's names, then MPI's: on CPUs, `accelerate launch` leaves the starting to mpirun.
_SIZE = "WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE"
_RANK = "RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK"
_LOCAL_RANK = (
    *("LOCAL_RANK", "MPI_LOCALRANKID"),
    *("OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK"),
)


@dataclass(frozen=True)
class Team:
    """This process's place among those that train one model."""

    rank: int = 0
    size: int = 1

    @property
    def writes(self) -> bool:
        """Whether this is the one process that touches the outputs."""
        return self.rank == 0

    def part(self, total: int) -> slice:
        """Return this process's share of so many items. It may be empty."""
        return slice(total * self.rank // self.size, total * (self.rank + 1) // self.size)

    def share_out[In, Out](self, work: Callable[[In], Out], items: Sequence[In]) -> list[Out]:
        """Map in order. Each process does its part, and gets all the results."""
        own = list(in_parallel(work, items[self.part(len(items))]))
        return [result for part in self._from_each(own) for result in part]

    def by_writer[Out](self, work: Callable[[], Out]) -> Out:
        """Have the writer do something, and give every process its result or its error."""
        try:
            result = work() if self.writes else None
        except (SonotraceError, OSError) as error:
            self._from_each((None, str(error)))
            raise
        sent, failure = self._from_each((result, None))[0]
        if failure is not None:
            raise SonotraceError(f"In process 0: {failure}")
        return sent  # type: ignore[no-any-return]

    def require_same(self, value: object) -> None:
        """Stop unless every process has come to this same value."""
        if any(other != value for other in self._from_each(value)):
            raise SonotraceError(
                "The processes differ in their data or settings. Give every machine the same "
                "command, the same files and the same version of sonotrace."
            )

    def _from_each(self, own: Any) -> list[Any]:
        gathered = [own] * self.size
        if self.size > 1:
            distributed.all_gather_object(gathered, own)
        return gathered


_team = Team()
_meetings = itertools.count()


def team() -> Team:
    """Return the team at work."""
    return _team


def uses_gpu() -> bool:
    """Say whether there is a GPU, and `accelerate launch --cpu` has not ruled it out."""
    return torch.cuda.is_available() and os.environ.get("ACCELERATE_USE_CPU", "").lower() != "true"


def require_alone(command: str) -> None:
    """Refuse a launcher, for a command whose processes would all write the same files."""
    if _setting(_SIZE, 1) > 1:
        raise SonotraceError(
            f"`sonotrace {command}` runs in one process. Start it without a launcher; only "
            "`sonotrace train` shares one model's training between processes."
        )


@contextmanager
def together() -> Iterator[Team]:
    """Join the launcher's other processes, if there are any. Only the writer reports progress."""
    global _team
    joined, level = Team(_setting(_RANK, 0), _setting(_SIZE, 1)), log.level
    if joined.size == 1:
        yield _team
        return
    _meet(joined)
    _team = joined
    log.setLevel(level if joined.writes else logging.ERROR)
    try:
        yield joined
    except RuntimeError as error:
        # Gloo reports a lost peer as a plain RuntimeError, which names Gloo's source file.
        if not isinstance(error, distributed.DistError) and "gloo" not in str(error):
            raise
        raise SonotraceError(
            f"Process {joined.rank} lost touch with another, whose messages should say why. "
            "Run the same command again to continue."
        ) from error
    finally:
        _team = Team()
        log.setLevel(level)
        distributed.destroy_process_group()


def _meet(joined: Team) -> None:
    if uses_gpu():
        if (gpu := _setting(_LOCAL_RANK, 0)) >= torch.cuda.device_count():
            raise SonotraceError(f"This machine has no GPU {gpu}. Start one process for each GPU.")
        torch.cuda.set_device(gpu)
    try:
        store, rank, size = next(rendezvous("env://", joined.rank, joined.size))
        # A launcher's store outlives a training, and would give the next one stale addresses.
        meeting = f"sonotrace/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}/{next(_meetings)}"
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if uses_gpu() else "gloo",
            store=distributed.PrefixStore(meeting, store),  # type: ignore[attr-defined]
            rank=rank,
            world_size=size,
        )
    except (ValueError, RuntimeError) as error:
        raise SonotraceError(
            f"This is one of {joined.size} processes, and cannot join the others: {error}. "
            "Start them with torchrun, or check MASTER_ADDR and MASTER_PORT."
        ) from error


def _setting(names: Sequence[str], default: int) -> int:
    name = next((name for name in names if os.environ.get(name)), None)
    if name and not os.environ[name].isdecimal():
        raise SonotraceError(f"The environment variable {name} is not a count. Unset it.")
    return int(os.environ[name]) if name else default
