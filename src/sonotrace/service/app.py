"""The application: routes, the page's files, the middleware, and the reading of the worklist."""

import mimetypes
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response, Security
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from sonotrace.errors import SonotraceError
from sonotrace.inference.predictor import Predictor
from sonotrace.service.access import Access
from sonotrace.service.api import api_routes
from sonotrace.service.desk import Desk
from sonotrace.service.guard import Guard
from sonotrace.service.intake import Intake, Limits
from sonotrace.service.linger import Linger
from sonotrace.service.metrics import Meter, Metrics
from sonotrace.service.page import page_routes
from sonotrace.service.store import Store
from sonotrace.service.worklist import Worklist

# Windows may register another type, under which browsers refuse to run a module.
mimetypes.add_type("text/javascript", ".js")


def make_app(
    predictor: Predictor, store: Path, folder: Path | None, access: Access, limits: Limits
) -> FastAPI:
    """Return the service for a model, with a folder's scans and the store's uploads listed."""
    desk = Desk(predictor, Store(store))
    worklist = Worklist(desk.store, folder)
    metrics = Metrics(predictor.card.id)

    @asynccontextmanager
    async def reading_ahead(_: FastAPI) -> AsyncIterator[None]:
        # One thread, so that the reader's own requests are not kept waiting.
        pool = ThreadPoolExecutor(1)
        for entry in worklist.entries():
            pool.submit(desk.read, entry)
        yield
        pool.shutdown(cancel_futures=True)

    app = FastAPI(
        title="sonotrace",
        version="1",
        description=predictor.card.notice,
        lifespan=reading_ahead,
        middleware=[
            Middleware(Linger),
            Middleware(Meter, metrics),
            Middleware(Guard, access),
            Middleware(Intake, limits, metrics),
        ],
        # The documentation pages load scripts from other sites.
        docs=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.exception_handler(SonotraceError)
    async def refuse(_: Request, error: SonotraceError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_form(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return JSONResponse({"detail": f"The request is malformed. {'; '.join(faults)}."}, 422)

    @app.exception_handler(OSError)
    async def fail(_: Request, error: OSError) -> JSONResponse:
        # Unhandled, it would put a scan's path in the log.
        remedy = "Check the disk's free space and the store's permissions."
        return JSONResponse({"detail": f"{error.strerror}. {remedy}"}, 500)

    @app.exception_handler(HTTPException)
    async def refuse_request(request: Request, error: HTTPException) -> Response:
        # FastAPI blames the caller when it is the disk that cannot take an upload.
        if isinstance(error.__cause__, OSError):
            return await fail(request, error.__cause__)
        return await http_exception_handler(request, error)

    # The guard checks the token. This only puts it in the description.
    bearer = [Security(HTTPBearer(auto_error=False))] if access.token else []
    for routes in (api_routes(predictor, metrics), page_routes(desk, worklist)):
        app.include_router(
            routes,
            dependencies=bearer,
            # Of several files, FastAPI would silently take the last. Fields are held in memory.
            form_limits={"max_files": 1, "max_fields": 16, "max_part_size": 2**16},
        )
    app.frontend("/", directory=Path(__file__).with_name("static"), fallback=None)
    return app
