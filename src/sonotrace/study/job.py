"""`sonotrace study`."""

import shlex
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sonotrace.cohort.loading import lost_files
from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.errors import SonotraceError
from sonotrace.jobs.intake import take_in
from sonotrace.jobs.paths import AnyPath, Paths, as_output, as_paths
from sonotrace.model.methods import find_method
from sonotrace.progress import log
from sonotrace.storage import claim_folder
from sonotrace.study.datasets import cast
from sonotrace.study.estimate import estimate_seconds
from sonotrace.study.report import Report
from sonotrace.study.schedule import Run, Schedule
from sonotrace.study.sizes import SIZES
from sonotrace.study.store import Mark, Store
from sonotrace.study.tables import NAMES, lay_out
from sonotrace.study.variants import Variants
from sonotrace.study.worker import work
from sonotrace.training.recipe import RECIPES, Recipe, read_recipe
from sonotrace.training.team import require_alone

_SOURCE_PHANTOMS, _PHANTOMS = 150, 190
_SECONDS_BETWEEN_REPORTS = 600


@dataclass(frozen=True)
class Planned:
    """One run of a study.

    Attributes:
        key: Its folder in `runs/`.
        title: What it trains, and on what.
        done: Whether it has answered all its tests.
        seconds: In a dry run, an estimate of the time that it still needs.
        failure: Why it failed, if it just did.
    """

    key: str
    title: str
    done: bool
    seconds: float | None
    failure: str | None


@dataclass(frozen=True)
class Studied:
    """A study's folder, the runs that were asked for, and the files that could not be read."""

    folder: Path
    runs: tuple[Planned, ...]
    unreadable: tuple[Path, ...]


def run_study(
    data: Paths,
    out: AnyPath,
    *,
    size: str,
    tables: Sequence[str] = (),
    methods: Sequence[str] = (),
    recipe: Recipe | AnyPath = "default",
    train: bool = True,
    dry_run: bool = False,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Studied:
    """Run the paper's experiments. The same call continues a study, or joins one under way.

    Args:
        data: The data sets. With none, the smoke size draws phantoms.
        out: The folder for the tables, the figure, the report and `runs/`.
        size: "smoke", "cpu" or "full".
        tables: Run only what these need, such as "table3" or "figure3". With none, run all.
            The report still shows every finished run.
        methods: Further rows for Tables 1 and 2: methods' names, or `module:Class`.
        recipe: The recipe of TRACE from which every run's is derived.
        train: If false, only write the report from the runs that are done.
        dry_run: Only list the runs and estimate their time. Nothing is written.
        options: How to read the data.
        overwrite: Whether to replace files that are not those of a study of this size, and to
            train again a study that other code trained.
    """
    require_alone("study")
    out, paths = as_output(out), as_paths(data)
    make = _variants(size, recipe, methods)
    if unknown := [name for name in tables if name not in NAMES]:
        raise SonotraceError(f'There is no table "{unknown[0]}". Use one of {", ".join(NAMES)}.')
    if not paths and size != "smoke":
        raise SonotraceError(f"The {size} size needs DATA. Only the smoke size draws phantoms.")
    store = Store(out / "runs")
    stored = store.mark()
    if stored and not train:
        make = replace(make, code=stored.code)
    if stored and stored.code != make.code and not overwrite:
        raise SonotraceError(
            f"The code that trains has changed since the runs in {out} were made, so none can be "
            "added to them. Add --no-train to rebuild their report, continue with the sonotrace "
            "that made them, or add --overwrite to train every run again."
        )
    with tempfile.TemporaryDirectory() as scratch:
        given = paths or [write_phantoms(Path(scratch), range(1, _PHANTOMS + 1))]
        cohort = take_in(given, options, keep_examples=True)
        roles = cast(cohort, phantom_source=None if paths else _SOURCE_PHANTOMS)
        layout = lay_out(make, roles, methods)
        schedule = Schedule(layout, make, roles)
        if not schedule.runs:
            raise SonotraceError(
                "The study only tests on these data sets. Add BUS-BRA, or one of your own, to "
                "learn from."
            )
        wanted = (
            schedule.needed_by(t for t in layout if t.name in tables) if tables else schedule.runs
        )
        if not wanted:
            raise SonotraceError(
                f"DATA lacks the data sets for {' and '.join(tables)}. docs/study.md lists them."
            )
        report = Report(make, roles, layout, schedule, store, _command(make, methods, paths))
        continues = stored is not None and stored.size == size
        claim_folder(out, report.files, overwrite=overwrite or continues)
        seconds = estimate_seconds(wanted, store) if dry_run else {}
        failed = {} if dry_run else _advance(report, wanted, out, train=train)
    runs = tuple(
        Planned(run.key, run.title, not store.pending(run), seconds.get(run), failed.get(run))
        for run in wanted
    )
    return Studied(out, runs, lost_files(cohort.findings))


def _variants(size: str, recipe: Recipe | AnyPath, methods: Sequence[str]) -> Variants:
    """Refuse bad settings before any data is read."""
    if size not in SIZES:
        raise SonotraceError(f'There is no size "{size}". Use one of {", ".join(SIZES)}.')
    base = read_recipe(recipe)
    if base.method != "trace":
        raise SonotraceError(
            f"The study's recipe must be one of TRACE. Add {base.method} as a row with --method."
        )
    if not base.wide_batch:
        raise SonotraceError("The study's locator learns from wide views. Set wide_batch above 0.")
    for name in methods:
        find_method(name)
        # This explains a method whose changes no recipe can take.
        read_recipe(name)
    return Variants(base, SIZES[size])


def _command(make: Variants, methods: Sequence[str], paths: Sequence[Path]) -> str:
    """Return the study's command. Its paths are left unnamed, so that a report can be shared."""
    words = ["sonotrace", "study", *["DATA"] * bool(paths), "--size", make.size.name]
    if make.base != RECIPES["default"]:
        words += ["--recipe", make.base.name if make.base in RECIPES.values() else "RECIPE"]
    for name in methods:
        words += ["--method", name]
    return shlex.join([*words, "--out", "FOLDER"])


def _advance(report: Report, wanted: Sequence[Run], out: Path, *, train: bool) -> Mapping[Run, str]:
    store, runs = report.store, report.schedule.runs
    if not train and not any(store.home(run).exists() for run in runs):
        raise SonotraceError(
            f"{out} holds no run of this study. Give the same DATA, --size and --recipe as before, "
            "or leave out --no-train."
        )
    store.begin(Mark(size=report.make.size.name, code=report.make.code))
    written = time.monotonic()

    def now_and_then() -> None:
        nonlocal written
        if time.monotonic() - written >= _SECONDS_BETWEEN_REPORTS:
            report.write(out)
            written = time.monotonic()

    failed = work(wanted, store, now_and_then) if train else {}
    if failed and all(map(store.pending, wanted)):
        raise SonotraceError(f"No run could be done. {next(iter(failed.values()))}")
    report.write(out)
    done = sum(not store.pending(run) for run in runs)
    log.info("Wrote %s. %d of %d runs are done.", out / "report.html", done, len(runs))
    return failed
