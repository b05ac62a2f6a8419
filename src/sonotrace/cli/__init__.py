"""The `sonotrace` command. Each command imports its job only when it runs."""

import logging
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from sonotrace.cli.calibrate import calibrate
from sonotrace.cli.check import check
from sonotrace.cli.compare import compare
from sonotrace.cli.crossval import crossval
from sonotrace.cli.demo import demo
from sonotrace.cli.evaluate import evaluate
from sonotrace.cli.export import export
from sonotrace.cli.listen import listen
from sonotrace.cli.predict import predict
from sonotrace.cli.serve import serve
from sonotrace.cli.study import study
from sonotrace.cli.train import train
from sonotrace.errors import SonotraceError
from sonotrace.progress import log

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo,
    check,
    train,
    predict,
    evaluate,
    crossval,
    compare,
    study,
    calibrate,
    serve,
    listen,
    export,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sonotrace {version('sonotrace')}")
        raise typer.Exit


@app.callback()
def sonotrace(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Tell benign from malignant masses in breast ultrasound, and say why in BI-RADS terms.

    For research only. Not a medical device.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command. What the user can put right ends in a message and status 2."""
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="sonotrace")
    except SonotraceError as error:
        log.error("Error: %s", error)
        sys.exit(2)
    except OSError as error:
        log.error("Error: %s. Check the path, its permissions and the disk's free space.", error)
        sys.exit(2)
