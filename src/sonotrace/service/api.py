"""The routes for programs. They keep nothing."""

import asyncio
import os
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import mkstemp
from typing import Annotated, BinaryIO

from fastapi import APIRouter, File, HTTPException, Request, Response, UploadFile
from fastapi.responses import JSONResponse
from prometheus_client.exposition import choose_encoder

from sonotrace.errors import SonotraceError
from sonotrace.inference.assessment import Assessment, Status, prediction_columns
from sonotrace.inference.predictor import Predictor
from sonotrace.parallel import cores
from sonotrace.service.description import GUARDED, MEASURES, Health, prediction_responses
from sonotrace.service.metrics import Metrics


def api_routes(predictor: Predictor, metrics: Metrics) -> APIRouter:
    """Return `/health`, `/metrics` and `/v1/predict`."""
    routes, card = APIRouter(responses=GUARDED), predictor.card
    # More threads than cores would only hold more decoded images.
    workers = ThreadPoolExecutor(cores())

    @routes.get("/health", operation_id="health")
    async def health() -> Health:
        """Say that the service is up. This does not wait in the queue."""
        return Health(status="ok", model=card.id, notice=card.notice)

    @routes.get("/metrics", operation_id="metrics", response_class=Response, responses=MEASURES)
    async def measures(request: Request) -> Response:
        """Give counts and times in Prometheus's format. This does not wait in the queue."""
        encode, kind = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(metrics.registry), media_type=kind)

    @routes.post("/v1/predict", operation_id="predict", responses=prediction_responses(card))
    async def predict(
        request: Request,
        file: Annotated[UploadFile, File(description="A PNG, JPEG, BMP, TIFF or DICOM file.")],
    ) -> JSONResponse:
        """Assess one breast ultrasound image or loop, as `sonotrace predict` does."""
        answer = await _unless_abandoned(workers.submit(_assess, predictor, file.file), request)
        metrics.predictions.labels(answer.status.value).inc()
        row = dict.fromkeys(prediction_columns(card)) | {"image": file.filename} | answer.row()
        if answer.status in (Status.UNREADABLE, Status.UNSUPPORTED):
            return JSONResponse(row | {"detail": answer.note}, 422)
        return JSONResponse(row)

    return routes


def _assess(predictor: Predictor, upload: BinaryIO) -> Assessment:
    # On Windows, a NamedTemporaryFile could not be opened again by the reader.
    handle, name = mkstemp(prefix="sonotrace-")
    try:
        with os.fdopen(handle, "wb") as copy:
            shutil.copyfileobj(upload, copy)
        return predictor.assess(name)
    except SonotraceError as error:  # A bad file gets a status, so this is not the caller's.
        raise HTTPException(500, str(error)) from error
    finally:
        Path(name).unlink()


async def _unless_abandoned(job: Future[Assessment], request: Request) -> Assessment:
    """Wait for a job, or drop it if its caller leaves before it has started."""
    # Once the body has been read, the only message left to come is the disconnection.
    gone = asyncio.ensure_future(request.receive())
    gone.add_done_callback(lambda _: job.cancel())
    outcome = asyncio.wrap_future(job)
    try:
        await asyncio.wait([outcome])
    finally:
        gone.cancel()
    if outcome.cancelled():
        raise HTTPException(499, "The caller left.")  # Only the metrics see this.
    return outcome.result()
