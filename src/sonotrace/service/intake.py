"""How large, how slow and how many uploads may be."""

import asyncio
import time
from dataclasses import dataclass

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sonotrace.errors import SonotraceError
from sonotrace.service.metrics import Metrics

MIB = 2**20
_UPLOADS = {("POST", "/v1/predict"), ("POST", "/review/scans")}
_LEAST_BYTES_PER_SECOND = 16 * 2**10


@dataclass(frozen=True)
class Limits:
    """What the service takes on.

    Attributes:
        queue: How many uploads may be arriving, waiting or being assessed.
        upload_mib: The size of an upload's body. Any other request's is 1 MiB at most.
        patience: For how many seconds a body may stop, or lag behind the least rate.
    """

    queue: int = 64
    upload_mib: int = 512
    patience: float = 20

    def __post_init__(self) -> None:
        if min(self.queue, self.upload_mib) < 1:
            raise SonotraceError("--queue and --upload-mib must each be at least 1.")


class Intake:
    """ASGI middleware, which refuses what it can before any of the body is read."""

    def __init__(self, app: ASGIApp, limits: Limits, metrics: Metrics) -> None:
        self._app, self._limits, self._in_hand = app, limits, 0
        metrics.places.set(limits.queue)
        metrics.in_hand.set_function(lambda: self._in_hand)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        limits, upload = self._limits, (scope["method"], scope["path"]) in _UPLOADS
        mib = limits.upload_mib if upload else 1
        length = Headers(scope=scope).get("content-length", "")
        if length.isdecimal() and int(length) > mib * MIB:
            await JSONResponse({"detail": _too_large(mib)}, 413)(scope, receive, send)
        elif upload and self._in_hand >= limits.queue:
            full = f"The queue is full, at {limits.queue}. Send the file again in a moment."
            await JSONResponse({"detail": full}, 503, {"Retry-After": "1"})(scope, receive, send)
        else:
            self._in_hand += upload
            try:
                await self._app(scope, _bounded(receive, mib, limits.patience), send)
            finally:
                self._in_hand -= upload


def _bounded(receive: Receive, mib: int, patience: float) -> Receive:
    """Waiting for the caller uses up patience and bytes restore it, so a trickle runs out too."""
    received, left, arriving = 0, patience, True

    async def bounded() -> Message:
        nonlocal received, left, arriving
        if not arriving:
            return await receive()
        deadline = time.monotonic() + left
        try:
            async with asyncio.timeout(left):
                message = await receive()
        except TimeoutError:
            cause = "The request stopped, or came too slowly. Check the network and send it again."
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        size, arriving = len(message.get("body", b"")), message.get("more_body", False)
        received += size
        if received > mib * MIB:
            raise HTTPException(413, _too_large(mib))
        left = min(patience, deadline - time.monotonic() + size / _LEAST_BYTES_PER_SECOND)
        return message

    return bounded


def _too_large(mib: int) -> str:
    return f"The request is over the limit of {mib} MiB. Send a still or a shorter loop."
