"""`sonotrace serve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options

_NETWORK = "Serving other machines"


def serve(
    folder: Annotated[
        Path | None, typer.Argument(help="Scans to list, the most suspicious first.")
    ] = None,
    model: options.Model = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    store: Annotated[
        Path | None,
        typer.Option(help="Where corrections and uploads are kept.", show_default="user data"),
    ] = None,
    browser: Annotated[
        bool, typer.Option(help="Open the page in a browser, when run from a terminal.")
    ] = True,
    queue: Annotated[
        int, typer.Option(min=1, help="How many uploads may be in hand. Any more get 503.")
    ] = 64,
    upload_mib: Annotated[int, typer.Option(min=1, help="The largest upload, in MiB.")] = 512,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs a token.", rich_help_panel=_NETWORK)
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="SONOTRACE_TOKEN", help="A secret for every request.", rich_help_panel=_NETWORK
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="A name by which callers know this machine.", rich_help_panel=_NETWORK),
    ] = None,
) -> None:
    """Review scans and correct their descriptors in a browser, or predict over HTTP."""
    sonotrace.serve(
        model,
        folder,
        port=port,
        store=store,
        host=host,
        token=token,
        allow_hosts=allow_host or (),
        queue=queue,
        upload_mib=upload_mib,
        open_page=browser and sys.stderr.isatty(),
    )
