"""The options that say how to read DATA, declared once for every command that takes it."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import typer

from sonotrace.cohort.tables.options import ReadOptions

_option = partial(typer.Option, rich_help_panel="Reading the data")


def _read_options(
    *,
    labels: Annotated[Path | None, _option(help="A pathology sheet to join to the images.")] = None,
    reports: Annotated[Path | None, _option(help="A sheet or folder of reports.")] = None,
    label_map: Annotated[Path | None, _option(help="A table of diagnoses and labels.")] = None,
    column: Annotated[list[str] | None, _option(help="Which is which: NAME=HEADING.")] = None,
    sheet: Annotated[list[str] | None, _option(help="Which worksheet to read.")] = None,
) -> ReadOptions:
    return ReadOptions(
        labels=labels,
        reports=reports,
        label_map=label_map,
        column=tuple(column or ()),
        sheet=tuple(sheet or ()),
    )


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's `reading` parameter as these options."""
    shared, own = signature(_read_options).parameters, signature(command)

    @wraps(command)
    def gathered(**given: Any) -> None:
        command(reading=_read_options(**{name: given.pop(name) for name in shared}), **given)

    others = [parameter for parameter in own.parameters.values() if parameter.name != "reading"]
    gathered.__signature__ = own.replace(parameters=[*others, *shared.values()])  # type: ignore[attr-defined]
    gathered.__annotations__ = command.__annotations__ | _read_options.__annotations__
    return gathered
