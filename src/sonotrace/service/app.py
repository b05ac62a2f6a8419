"""The application: routes, the page's files, the guard, and the reading of the worklist."""

import mimetypes
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from sonotrace.errors import SonotraceError
from sonotrace.inference.predictor import Predictor
from sonotrace.service.access import Access
from sonotrace.service.api import api_routes
from sonotrace.service.desk import Desk
from sonotrace.service.guard import Guard
from sonotrace.service.page import page_routes
from sonotrace.service.store import Store
from sonotrace.service.worklist import Worklist

# Windows may register another type, under which browsers refuse to run a module.
mimetypes.add_type("text/javascript", ".js")


def make_app(predictor: Predictor, store: Path, folder: Path | None, access: Access) -> FastAPI:
    """Return the service for a model, with a folder's scans and the store's uploads listed."""
    desk = Desk(predictor, Store(store))
    worklist = Worklist(desk.store, folder)

    @asynccontextmanager
    async def reading_ahead(_: FastAPI) -> AsyncIterator[None]:
        # One thread, so that the reader's own requests are not kept waiting.
        pool = ThreadPoolExecutor(1)
        for entry in worklist.entries():
            pool.submit(desk.read, entry)
        yield
        pool.shutdown(cancel_futures=True)

    app = FastAPI(
        lifespan=reading_ahead,
        # The documentation pages load scripts from other sites.
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, access)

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

    app.include_router(api_routes(predictor))
    app.include_router(page_routes(desk, worklist))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
