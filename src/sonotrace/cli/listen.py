"""`sonotrace listen`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

import sonotrace
from sonotrace.cli import options

_NETWORK = "Receiving from other machines"


def listen(
    archive: Annotated[str, typer.Option(metavar="TITLE@HOST:PORT", help="Where results go.")],
    model: options.Model = None,
    title: Annotated[str, typer.Option(help="This node's AE title.")] = "SONOTRACE",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 11112,
    spool: Annotated[
        Path | None, typer.Option(help="Where images and results wait.", show_default="user data")
    ] = None,
    spool_limit: Annotated[
        float, typer.Option(metavar="GIB", help="The spool's size at which images are refused.")
    ] = 10,
    caller: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TITLE@ADDRESS",
            help="A scanner or router to accept. Repeat it for each.",
            rich_help_panel=_NETWORK,
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            help="The address to listen on. Any but loopback needs --caller.",
            show_default="loopback, or all if a caller is elsewhere",
            rich_help_panel=_NETWORK,
        ),
    ] = None,
) -> None:
    """Receive ultrasound over DICOM, and send reports and overlays to an archive."""
    # A service manager's stop is as orderly as Ctrl+C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sonotrace.listen(
        archive,
        model,
        title=title,
        port=port,
        callers=caller or (),
        host=host,
        spool=spool,
        spool_limit=spool_limit,
    )
