"""The routes that the review page calls. Each change answers with the scan as it now stands."""

import io
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Response, UploadFile
from fastapi.responses import StreamingResponse
from PIL import Image

from sonotrace.inference.still import read_still
from sonotrace.service.desk import Desk
from sonotrace.service.export import write_export
from sonotrace.service.review import Pointer
from sonotrace.service.views import Json, row_view, scan_view, suspicion
from sonotrace.service.worklist import Entry, Worklist


def page_routes(desk: Desk, worklist: Worklist) -> APIRouter:
    """Return everything under `/review`."""
    routes = APIRouter(prefix="/review", include_in_schema=False)

    async def find(scan: str) -> Entry:
        if entry := worklist.get(scan):
            return entry
        raise HTTPException(404, "That scan is not in the worklist. Reload the page.")

    listed = Depends(find)

    @routes.get("/scans")
    def scans() -> list[Json]:
        rows = [(entry, desk.latest.get(entry)) for entry in worklist.entries()]
        return [row_view(*row) for row in sorted(rows, key=lambda row: -suspicion(row[1]))]

    @routes.post("/scans")
    def upload(file: UploadFile) -> Json:
        entry = worklist.add(file.file, file.filename or "unnamed")
        return scan_view(entry, desk.read(entry))

    @routes.get("/scans/{scan}")
    def read(entry: Entry = listed) -> Json:
        return scan_view(entry, desk.read(entry))

    @routes.delete("/scans/{scan}", status_code=204)
    def remove(entry: Entry = listed) -> None:
        worklist.remove(entry)

    @routes.get("/scans/{scan}/frames/{frame}")
    def picture(frame: int, entry: Entry = listed) -> Response:
        entry.digest()
        png = io.BytesIO()
        Image.fromarray(read_still(entry.path, frame).pixels).save(png, "PNG", compress_level=1)
        return Response(png.getvalue(), media_type="image/png")

    @routes.put("/scans/{scan}/descriptors/{name}")
    def describe(
        name: str, level: Annotated[str | None, Body(embed=True)] = None, entry: Entry = listed
    ) -> Json:
        return scan_view(entry, desk.describe(entry, name, level))

    @routes.put("/scans/{scan}/pointer")
    def point(pointer: Pointer, entry: Entry = listed) -> Json:
        return scan_view(entry, desk.point(entry, pointer))

    @routes.post("/scans/{scan}/undo")
    def undo(entry: Entry = listed) -> Json:
        return scan_view(entry, desk.undo(entry))

    @routes.get("/export")
    def export() -> StreamingResponse:
        archive = TemporaryFile()  # noqa: SIM115 (it is closed once it has been sent)
        try:
            write_export(archive, desk, worklist.entries())
        except BaseException:
            archive.close()
            raise

        def chunks() -> Iterator[bytes]:
            with archive:
                archive.seek(0)
                while chunk := archive.read(2**20):
                    yield chunk

        return StreamingResponse(chunks(), media_type="application/zip")

    return routes
