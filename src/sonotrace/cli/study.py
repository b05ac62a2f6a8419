"""`sonotrace study`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sonotrace.cli import options
from sonotrace.cli.reading import reads_data
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.progress import count, log


class Size(StrEnum):
    """The sizes, named here so that `--help` needs no PyTorch."""

    SMOKE = "smoke"
    CPU = "cpu"
    FULL = "full"


@reads_data
def study(
    reading: ReadOptions,
    size: Annotated[Size, typer.Option(help="A quick check, a night on a CPU, or all for a GPU.")],
    out: Annotated[Path, typer.Option(help="The folder for the tables, the report and the runs.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DATA", help="Data sets. The smoke size needs none."),
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(help="Run only what this needs, such as table3 or figure3.")
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(help="One more row: a method's name, or module:Class.")
    ] = None,
    recipe: Annotated[str, typer.Option(help="The recipe to derive every run from.")] = "default",
    train: Annotated[bool, typer.Option(help="Or only report on the runs that are done.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the runs, and estimate their time.")
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Run the paper's experiments. The same command continues a study, or joins one under way."""
    from sonotrace.study.job import run_study

    studied = run_study(
        data or (),
        out,
        size=size.value,
        tables=table or (),
        methods=method or (),
        recipe=recipe,
        train=train,
        dry_run=dry_run,
        options=reading,
        overwrite=overwrite,
    )
    if dry_run:
        for run in studied.runs:
            time = "done" if run.done else f"{(run.seconds or 0) / 60:.1f} min"
            print(f"{run.key}  {time:>10}  {run.title}")
        left = [run.seconds or 0 for run in studied.runs if not run.done]
        hours, minutes = divmod(round(sum(left) / 60), 60)
        print(
            f"{len(left)} of {count(len(studied.runs), 'run')} to do: about {hours} h {minutes} "
            "min for one worker, at this machine's present pace."
        )
    if failed := [run for run in studied.runs if run.failure]:
        log.warning(
            "%s failed. %s: %s", count(len(failed), "run"), failed[0].title, failed[0].failure
        )
        raise typer.Exit(1)
    options.finish(studied.unreadable)
