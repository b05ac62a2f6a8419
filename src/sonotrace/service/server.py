"""`sonotrace serve`."""

import socket
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from platformdirs import user_data_path

from sonotrace.errors import SonotraceError
from sonotrace.inference.predictor import Predictor
from sonotrace.jobs.paths import AnyPath, as_output
from sonotrace.progress import log
from sonotrace.service.access import Access
from sonotrace.service.app import make_app
from sonotrace.service.intake import Limits

_SECONDS_TO_FINISH = 300


def serve(
    model: AnyPath | None = None,
    folder: AnyPath | None = None,
    *,
    port: int = 8000,
    store: AnyPath | None = None,
    host: str = "127.0.0.1",
    token: str | None = None,
    allow_hosts: Sequence[str] = (),
    queue: int = Limits.queue,
    upload_mib: int = Limits.upload_mib,
    open_page: bool = False,
) -> None:
    """Serve the review page and the HTTP API until interrupted, then finish the requests in hand.

    Args:
        model: A model folder. None is the ready-made model.
        folder: Scans to list. Nothing is written there.
        port: The port to listen on. 0 takes any free one.
        store: Where corrections and uploads are kept, if not in the user's data folder.
        host: The address to listen on. Any but loopback needs a token.
        token: A secret that every request must carry.
        allow_hosts: Other names by which callers know this machine.
        queue: How many uploads may be in hand. Any more are refused at once.
        upload_mib: The limit on an upload's size.
        open_page: Whether to open the page in a browser.
    """
    access, limits = Access(host, token, tuple(allow_hosts)), Limits(queue, upload_mib)
    predictor = Predictor(model)
    kept = as_output(store) if store else user_data_path("sonotrace", appauthor=False)
    app = make_app(predictor, kept, Path(folder) if folder else None, access, limits)
    for note in predictor.card.training.notes:
        log.warning("%s", note)
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        log.info("Corrections and uploads are kept in %s.", kept)
        log.info("Open %s%s (Ctrl+C stops).", address, "?token=TOKEN" if token else "")
        if open_page and token is None:
            webbrowser.open(address)
        _server(app).run([listener])


def _server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SonotraceError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port."
        ) from error
    # Otherwise each answer's body waits some 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
