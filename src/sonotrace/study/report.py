"""Writing the tables, the figure and the pages from whatever has been run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sonotrace.cohort.case import Label
from sonotrace.inference.card import NOTICE
from sonotrace.pages import write_page
from sonotrace.progress import count
from sonotrace.storage import staged_folder, write_csv
from sonotrace.study.claims import paper_claims
from sonotrace.study.datasets import Roles
from sonotrace.study.figure import draw_figure
from sonotrace.study.measures import THRESHOLD, Measures
from sonotrace.study.schedule import Schedule
from sonotrace.study.sheets import FIELDS, Grid, grids, records
from sonotrace.study.store import Store
from sonotrace.study.tables import Table
from sonotrace.study.variants import Variants
from sonotrace.study.verdicts import MARGIN, judge
from sonotrace.training.plan import can_locate

FIGURE = "figure3.svg"
_CLAIMS = "where", "claim", "verdict", "evidence"
_RUNS = "key", "run", "data", "fold", "seed", "status"


@dataclass(frozen=True)
class Section:
    """A part of the report. The one that is `pictured` shows Figure 3."""

    title: str
    text: str
    grids: Sequence[Grid] = ()
    command: str = ""
    pictured: bool = False


@dataclass(frozen=True)
class Report:
    """All that a study's files are made from. `command` runs the whole of it."""

    make: Variants
    roles: Roles
    tables: Sequence[Table]
    schedule: Schedule
    store: Store
    command: str

    @property
    def files(self) -> list[str]:
        tables = [f"{table.name}.csv" for table in self.tables if not table.pictured]
        return [*tables, "claims.csv", "runs.csv", FIGURE, "report.html", "report.md"]

    def write(self, out: Path) -> None:
        """Replace the files in `out`, all at once."""
        with self.store.lock("report"), staged_folder(out, self.files, overwrite=True) as folder:
            self._write(folder, Measures(self.schedule, self.store))

    def _write(self, folder: Path, measures: Measures) -> None:
        runs = [
            (
                r.key,
                r.variant.title,
                r.data.title,
                r.fold,
                r.seed,
                "not yet run" if self.store.pending(r) else "done",
            )
            for r in self.schedule.runs
        ]
        claims = [
            (c.where, c.text, *judge(c, measures)) for c in paper_claims(self.make, self.roles)
        ]
        for name, fields, rows in (("runs", _RUNS, runs), ("claims", _CLAIMS, claims)):
            write_csv(
                folder / f"{name}.csv",
                fields,
                (dict(zip(fields, row, strict=True)) for row in rows),
            )
        for table in self.tables:
            if not table.pictured:
                write_csv(folder / f"{table.name}.csv", FIELDS, records(table, measures))
        [pictured] = (table for table in self.tables if table.pictured)
        [column], source = pictured.columns, self.roles.source
        cells = {row.title: measures.cell(row.variant, column) for row in pictured.rows}
        figure = draw_figure(cells, source.title + " (synthetic)" * source.synthetic)
        (folder / FIGURE).write_text(figure, encoding="utf-8")
        notices = list(self._notices(done=sum(run[-1] == "done" for run in runs)))
        sections = list(self._sections(measures, claims))
        write_page(
            folder / "report.html",
            __package__,
            "report.html",
            notices=notices,
            sections=sections,
            figure=figure,
        )
        (folder / "report.md").write_text("\n\n".join(_markdown(notices, sections)) + "\n", "utf-8")

    def _notices(self, done: int) -> Iterator[str]:
        if any(data.synthetic for data in (self.roles.source, *self.roles.targets)):
            yield "This study used synthetic phantoms. Its figures say nothing about real scans."
        if self.make.size.name == "smoke":
            yield (
                "At the smoke size every row has the same tiny encoder and a few steps. It shows "
                "that the study runs, and its figures and verdicts mean nothing."
            )
        for data in self.roles.trained:
            examples = data.cohort.examples
            masses = [c for c in data.cases if c in examples and c.label is not Label.NORMAL]
            if masses and not can_locate(masses, examples):
                yield (
                    f"{data.title} has too few marked masses to learn to locate. Every row that "
                    "learns from it reads the whole image, even one that is called zoomed."
                )
        if done < len(self.schedule.runs):
            yield f"{done} of {len(self.schedule.runs)} runs are done. The same command continues."
        yield (
            "These are not the paper's figures. Its BUSC annotations were not available, so where "
            "a data set has no reports, as on BUS-BRA and BUSI, the teacher is measured from "
            "outlines."
        )

    def _sections(self, measures: Measures, claims: Sequence[Sequence[str]]) -> Iterator[Section]:
        yield Section(
            "The paper's claims",
            "A claim is a set of paired differences. It is supported if their 95% intervals lie "
            "above zero, not supported if one that it needs lies below, and otherwise too close "
            f"to tell. For a claim of being about as good, the line is {-MARGIN}. The intervals "
            "are not widened for the number of comparisons.",
            [Grid("", [name.capitalize() for name in _CLAIMS], claims)],
            self.command,
        )
        for table in self.tables:
            figures = [] if table.pictured else list(grids(table, measures))
            command = f"{self.command} --table {table.name}"
            yield Section(table.title, table.caption, figures, command, table.pictured)
        recipe = self.make.trace().recipe
        yield Section(
            "How it was measured",
            f"Size {self.make.size.name}: {recipe.encoder} at {recipe.side} pixels, for "
            f"{count(recipe.epochs, 'epoch')} and at least {recipe.least_steps} steps. "
            "Rows that zoom learn from close views alone, and are tested on the same crops, from "
            "a locator that saw no held-out patient, descriptor or category. A cell is the mean "
            "over its folds and seeds. Its 95% interval resamples patients, and leaves out the "
            f"luck of training. Accuracy and F1 are at a calibrated probability of {THRESHOLD}. "
            f"An unanswered image is an error, and scores {THRESHOLD} in AUC.",
            [self._data()],
        )

    def _data(self) -> Grid:
        header = "Data", "Benign", "Malignant", "With descriptors", "With an outline or box"
        rows = [
            [
                data.title,
                f"{sum(case.label is Label.BENIGN for case in data.cases):,}",
                f"{sum(case.label is Label.MALIGNANT for case in data.cases):,}",
                f"{sum(bool(case.descriptors) for case in data.cases):,}",
                f"{data.marked:,}",
            ]
            for data in (self.roles.source, *self.roles.targets)
            if data.cases
        ]
        return Grid("", header, rows)


def _markdown(notices: Sequence[str], sections: Sequence[Section]) -> Iterator[str]:
    def text(words: str) -> str:
        return re.sub(r"[\\`*_|<>\[\]&]", r"\\\g<0>", " ".join(words.split()))

    yield "# The TRACE study"
    yield from (f"> {text(notice)}" for notice in notices)
    for section in sections:
        yield from (f"## {section.title}", text(section.text))
        if section.command:
            yield f"    {section.command}"
        if section.pictured:
            yield f"![t-SNE of four methods' features]({FIGURE})"
        for grid in section.grids:
            if grid.heading:
                yield f"**{text(grid.heading)}**"
            if grid.rows:
                rows = grid.header, ["---"] * len(grid.header), *grid.rows
                yield "\n".join(f"| {' | '.join(map(text, row))} |" for row in rows)
    yield NOTICE
