"""`runs/`: what each run found, under a key of its settings and its data."""

from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from sonotrace.imaging import Box
from sonotrace.records import Frozen, read_record
from sonotrace.storage import staged_file
from sonotrace.study.datasets import Test
from sonotrace.study.schedule import Run

_REMEDY = "delete it, and the study will make it again"


class Found(Frozen):
    """The locator's box for each case of a test, in the file's pixels. None is no answer."""

    format: int = 1
    boxes: tuple[Box | None, ...]


class Answers(Frozen):
    """One run's answers to one test.

    Attributes:
        images: Each case's file name.
        probabilities: Calibrated. None is no answer.
        bottlenecks: What the classifier read of each answered case, if Figure 3 may show it.
        concepts: The concepts that had a teacher.
    """

    format: int = 1
    images: tuple[str, ...]
    probabilities: tuple[float | None, ...]
    bottlenecks: tuple[tuple[float, ...], ...] = ()
    concepts: tuple[str, ...] = ()


class Mark(Frozen):
    """A study's size, and the digest of the code that trained its runs."""

    format: int = 1
    size: str
    code: str


@dataclass(frozen=True)
class Store:
    """A file is there whole or not at all, so any number of workers may read and be killed."""

    folder: Path

    def mark(self) -> Mark | None:
        """Return the mark of the study that was last run here, if any was."""
        path = self.folder / "study.json"
        return read_record(path, Mark, _REMEDY) if path.exists() else None

    def begin(self, mark: Mark) -> None:
        _write(self.folder / "study.json", mark)

    def lock(self, name: str) -> BaseFileLock:
        """Return a lock that the operating system frees when its process ends, however it ends."""
        return FileLock(self.folder / "locks" / name)

    def home(self, run: Run) -> Path:
        return self.folder / run.key

    def pending(self, run: Run) -> list[Test]:
        return [test for test in run.tests.values() if not self._path(run, test).exists()]

    def keep(self, run: Run, test: Test, result: Found | Answers) -> None:
        _write(self._path(run, test), result)

    def found(self, run: Run, test: Test) -> Found:
        return read_record(self._path(run, test), Found, _REMEDY)

    def answers(self, run: Run, test: Test) -> Answers | None:
        path = self._path(run, test)
        return read_record(path, Answers, _REMEDY) if path.exists() else None

    def model(self, run: Run) -> Path:
        """Return where a run's model is, if it is kept: a model folder, or bare weights."""
        return self.home(run) / ("model" if run.variant.only_locates else "weights.safetensors")

    def _path(self, run: Run, test: Test) -> Path:
        return self.home(run) / f"{test.key}.json"


def _write(path: Path, record: Frozen) -> None:
    with staged_file(path) as stage:
        stage.write_text(record.model_dump_json(), encoding="utf-8")
