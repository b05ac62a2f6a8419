"""The routes for programs. They keep nothing."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, UploadFile
from fastapi.responses import JSONResponse

from sonotrace.inference.assessment import Status, prediction_columns
from sonotrace.inference.predictor import Predictor


def api_routes(predictor: Predictor) -> APIRouter:
    """Return `/health` and `/v1/predict`."""
    routes, card = APIRouter(), predictor.card

    @routes.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "model": card.id, "notice": card.notice}

    @routes.post("/v1/predict")
    def predict(file: UploadFile) -> JSONResponse:
        with TemporaryDirectory(prefix="sonotrace-") as folder:
            path = Path(folder) / "upload"
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            answer = predictor.assess(path)
        row = dict.fromkeys(prediction_columns(card)) | {"image": file.filename} | answer.row()
        if answer.status in (Status.UNREADABLE, Status.UNSUPPORTED):
            return JSONResponse(row | {"detail": answer.note}, 422)
        return JSONResponse(row)

    return routes
