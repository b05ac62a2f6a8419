"""Two reports on the same cases, read back from their `predictions.csv` and paired."""

import csv
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError, model_validator
from scipy.cluster.hierarchy import DisjointSet

from sonotrace.cohort.case import Label
from sonotrace.errors import SonotraceError
from sonotrace.evaluation.contrast import Contrast, Paired, contrast
from sonotrace.evaluation.intervals import in_words
from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.predictions import PREDICTIONS
from sonotrace.evaluation.resampling import Sample
from sonotrace.inference.assessment import Decision, Status
from sonotrace.progress import count

_Probability = Annotated[float, Field(ge=0, le=1)]


class Comparison(Contrast):
    """Run `b` against run `a`, per image."""

    format: int = 1

    def table(self) -> str:
        """Return the comparison as lines of text."""
        rows = [("", "A", "B", "B minus A")]
        for name, metric in self:
            if isinstance(metric, Paired):
                cells = in_words(metric.a), in_words(metric.b), in_words(metric.difference, "+.3f")
                rows.append((name.upper() if len(name) < 4 else name.capitalize(), *cells))
        lines = [f"{name:13}{a:25}{b:25}{difference}" for name, a, b, difference in rows]
        cases = f"{count(self.n, 'image')} of {count(self.patients, 'patient')}"
        return "\n".join([*lines, f"{cases}. The 95% intervals are paired, and resample patients."])


class _Row(BaseModel):
    image: str
    status: Status
    label: Label
    threshold: _Probability
    probability: _Probability | None = None
    decision: Decision | None = None
    group: str | None = None
    checksum: str | None = None

    @model_validator(mode="after")
    def _answered_if_ok(self) -> Self:
        if {self.probability is None, self.decision is None} != {self.status is not Status.OK}:
            raise ValueError("the status and the answer disagree")
        return self

    @property
    def case(self) -> tuple[str, Label]:
        """A file is known by its bytes or, if it could not be opened, by its name."""
        return self.checksum or PureWindowsPath(self.image).name, self.label


def compare_reports(a: Path, b: Path) -> Comparison:
    """Pair two report folders' cases, and refuse if they are not the same."""
    first, second = _read(a), _read(b)
    ours, theirs = Counter(row.case for row in first), Counter(row.case for row in second)
    if ours != theirs:
        raise SonotraceError(
            f"These runs are on different cases: {count((ours - theirs).total(), 'image')} only "
            f"in {a}, and {(theirs - ours).total():,} only in {b}. An image with another label "
            "counts as different. Evaluate both models on the same data, unseen by either."
        )
    linked = DisjointSet(range(len(first)))
    for rows in (first, second):
        firsts: dict[str | int, int] = {}
        for place, row in enumerate(rows):
            linked.merge(place, firsts.setdefault(row.group or place, place))
    sample = Sample.of(linked[place] for place in range(len(first)))
    return Comparison(**dict(contrast(_outcomes(first, sample), _outcomes(second, sample))))


def _read(folder: Path) -> list[_Row]:
    path = folder / PREDICTIONS
    if not path.is_file():
        raise SonotraceError(
            f"{folder} has no {PREDICTIONS}. Give a folder that `evaluate` or `crossval` wrote."
        )
    rows: list[_Row] = []
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        try:
            for cells in csv.DictReader(file):
                rows.append(_Row.model_validate({key: cell for key, cell in cells.items() if cell}))
        except (ValidationError, csv.Error) as error:
            raise SonotraceError(
                f"{path}, row {len(rows) + 2}: this is not as `evaluate` and `crossval` write it. "
                "Restore the file, or run the command again."
            ) from error
    masses = sorted((row for row in rows if row.label is not Label.NORMAL), key=lambda r: r.case)
    if not masses:
        raise SonotraceError(f"{path} has no benign or malignant case. Give another run.")
    return masses


def _outcomes(rows: list[_Row], sample: Sample) -> Outcomes:
    return Outcomes(
        sample,
        np.array([row.label is Label.MALIGNANT for row in rows]),
        np.array([row.threshold if row.probability is None else row.probability for row in rows]),
        np.array([row.status is Status.OK for row in rows]),
        np.array([row.decision is Decision.SUSPICIOUS for row in rows]),
    )
