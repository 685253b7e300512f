"""Files on their way from the browser, and results on their way to it."""

import asyncio
import io
import uuid
import zipfile
from pathlib import Path

from shiny import reactive
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from panelsim.app.desk import Desk
from panelsim.app.folder import safe_name
from panelsim.app.guard import REPORT_POLICY
from panelsim.app.jobs import Job
from panelsim.app.work.commands import OUT, Finished
from panelsim.files.text import check_size
from panelsim.runtime.errors import InputError


def routes(desk: Desk) -> list[Route]:
    async def upload(request: Request) -> Response:
        """POST asks whether a file of this size may come, and PUT brings it."""
        slot_name, size = request.path_params["slot"], request.path_params["size"]
        if (slot := desk.slots.get(slot_name)) is None:
            raise HTTPException(404)
        given, path = request.query_params.get("name", ""), desk.folder / uuid.uuid4().hex
        try:
            check_size(safe_name(given), size)
            if request.method == "PUT":
                await _receive(request, path, size)
                with reactive.isolate():
                    desk.give(slot_name, given, path)
        except (InputError, OSError) as error:
            path.unlink(missing_ok=True)
            slot.refusal.set(str(error))
            return Response(str(error), 400)
        return Response()

    def finished(request: Request) -> tuple[Job, Finished]:
        job = desk.jobs.by_id.get(request.path_params["job"])
        if job is None or not isinstance(job.outcome, Finished):
            raise HTTPException(404)
        return job, job.outcome

    async def result(request: Request) -> Response:
        (job, done), name = finished(request), request.path_params["name"]
        if name not in done.files:
            raise HTTPException(404)
        return FileResponse(job.folder / OUT / name, headers={"Content-Security-Policy": REPORT_POLICY})

    async def archive(request: Request) -> Response:
        job, done = finished(request)
        return Response(await asyncio.to_thread(_zipped, job.folder, done), media_type="application/zip")

    return [
        Route("/upload/{slot}/{size:int}", upload, methods=["POST", "PUT"]),
        Route("/results/{job}.zip", archive),
        Route("/results/{job}/{name}", result),
    ]


async def _receive(request: Request, path: Path, size: int) -> None:
    with path.open("wb") as file:
        try:
            async for piece in request.stream():
                if file.write(piece) and file.tell() > size:
                    break
        except ClientDisconnect:
            pass
        if file.tell() != size:
            raise InputError("The file did not arrive whole. Give it again.")


def _zipped(folder: Path, done: Finished) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in done.contents(folder):
            archive.writestr(name, data)
    return content.getvalue()
