"""What every request passes: the checks on its caller."""

import re

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sonotrace.service.access import Access

_COOKIE = "sonotrace_token"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware, which answers in the application's place when it refuses."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, hardened)

    def _intercept(self, request: Request) -> Response | None:
        headers, access = request.headers, self._access
        host = headers.get("host", "").lower()
        name = (match[1] or match[2]) if (match := _HOST.fullmatch(host)) else ""
        reached, _ = request.scope.get("server") or (None, None)
        # A page that has pointed its own name at this machine still sends that name.
        if not name or not (access.knows(name) or name == reached):
            return _refusal(403, "The Host header is not this machine's. Use --allow-host NAME.")
        own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if not own_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return _refusal(403, "Other sites' pages are refused. Type the address in yourself.")
        offered = request.query_params.get("token")
        if access.token and offered and access.admits(offered) and request.scope["path"] == "/":
            entry = RedirectResponse("/", 303)
            entry.set_cookie(_COOKIE, offered, httponly=True, samesite="strict")
            return entry
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if not (access.admits(bearer) or access.admits(request.cookies.get(_COOKIE, ""))):
            remedy = 'Send "Authorization: Bearer TOKEN", or open /?token=TOKEN.'
            return _refusal(401, f"The token is missing or wrong. {remedy}")
        return None


def _refusal(status: int, detail: str) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": detail}, status, challenge)
