"""A table's numbers: as records for CSV, and as words for the pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sonotrace.evaluation.intervals import Estimate, in_words
from sonotrace.study.measures import METRICS, Cell, Measures
from sonotrace.study.tables import Column, Row, Table

_ENDS = {"": "value", "_low": "low", "_high": "high"}
FIELDS = (
    *("method", "trained_on", "tested_on", "status"),
    *(name + end for name in (*METRICS, "auc_difference") for end in _ENDS),
    *("runs", "planned_runs", "images", "unanswered_share", "note"),
)
_HEADER = "", "AUC", "Accuracy", "F1", "Difference in AUC", "Note"


@dataclass(frozen=True)
class Grid:
    """Words in rows, under a heading. Without rows, the heading says why."""

    heading: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class _Line:
    row: Row
    column: Column
    cell: Cell
    estimates: dict[str, Estimate | None]

    @property
    def status(self) -> str:
        if self.cell.results:
            return "done" if self.cell.complete else "partly run"
        return "not yet run" if self.cell.planned else "not run"

    @property
    def note(self) -> str:
        done, variant, notes = self.cell.results, self.row.variant, []
        if done and not self.cell.complete:
            notes.append(f"{len(done)} of {self.cell.planned} runs")
        learned = self.cell.concepts
        if 0 in learned and variant.needs_teacher:
            notes.append(f"no teacher, so a plain encoder, in {learned.count(0)} of {len(done)}")
        elif learned and variant.taught < 1:
            span = " to ".join(map(str, sorted({min(learned), max(learned)})))
            notes.append(f"concepts learned: {span}")
        if done and self.cell.unanswered:
            notes.append(f"{self.cell.unanswered:.1%} unanswered")
        return "; ".join(notes)


def records(table: Table, measures: Measures) -> Iterator[dict[str, object]]:
    """Yield a record of `FIELDS` for each row on each data set."""
    for column in table.columns:
        for line in _lines(table, column, measures):
            done = line.cell.results
            yield {
                "method": line.row.title,
                "trained_on": column.trained_on.title,
                "tested_on": column.tested_on.title,
                "status": line.status,
                **{
                    name + suffix: round(getattr(estimate, end), 4)
                    for name, estimate in line.estimates.items()
                    if estimate
                    for suffix, end in _ENDS.items()
                },
                "runs": len(done),
                "planned_runs": line.cell.planned,
                "images": line.cell.images,
                "unanswered_share": round(line.cell.unanswered, 4) if done else None,
                "note": line.note,
            }


def grids(table: Table, measures: Measures) -> Iterator[Grid]:
    """Yield a grid for each data set."""
    for column in table.columns:
        lines = list(_lines(table, column, measures))
        if not any(line.cell.planned for line in lines):
            why = (
                f"{' and '.join(column.absent)} not given" if column.absent else "no new mass in it"
            )
            yield Grid(f"{column.title}: not run ({why})")
            continue
        images = max(line.cell.images for line in lines)
        heading = f"{column.title}: {images:,} test images" if images else column.title
        yield Grid(heading, _HEADER, [_words(line) for line in lines])


def _lines(table: Table, column: Column, measures: Measures) -> Iterator[_Line]:
    for row in table.rows:
        cell, against = (measures.cell(variant, column) for variant in (row.variant, row.against))
        estimates = {name: cell.statistic(name).estimate for name in METRICS if cell.results}
        if cell is not against:
            estimates["auc_difference"] = cell.minus(against, "auc")
        yield _Line(row, column, cell, estimates)


def _words(line: _Line) -> list[str]:
    if not line.cell.results:
        return [line.row.title, *[line.status] * len(METRICS), "", ""]
    difference = line.estimates.get("auc_difference")
    values = [in_words(line.estimates[name]) for name in METRICS]
    return [line.row.title, *values, difference.words("+.3f") if difference else "", line.note]
