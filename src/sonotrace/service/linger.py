"""Letting a caller hear a refusal that was sent before its upload ended."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS = 5


class Linger:
    """ASGI middleware, which sends an early answer at once and then discards the body briefly.

    Closing a socket that has unread bytes resets it, and the caller loses the answer.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        arriving = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        early = False

        async def watched() -> Message:
            nonlocal arriving
            message = await receive()
            arriving = message.get("more_body", False)
            return message

        async def left_open(message: Message) -> None:
            nonlocal early
            if arriving and message["type"] == "http.response.body":
                early, message = True, {**message, "more_body": True}
            await send(message)

        await self._app(scope, watched, left_open)
        if early:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS):
                    while arriving:
                        await watched()
            await send({"type": "http.response.body"})
