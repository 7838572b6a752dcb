"""Makes an HTTP route for each operation: GET for those that only read, and POST for the rest."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from shutil import disk_usage
from typing import Annotated, Any
from urllib.parse import quote

from anyio.to_thread import run_sync
from fastapi import APIRouter, Body, Query, Request
from fastapi.responses import FileResponse, Response
from pydantic_core import to_jsonable_python

from reconciler import files
from reconciler.document.fields import NAME, Value
from reconciler.errors import InvalidInput, ReconcileError, explained, problems_of
from reconciler.workbench import guests
from reconciler.workbench.remote import operation, uploads
from reconciler.workbench.remote.caller import Caller, Forbidden
from reconciler.workbench.remote.jobs import Job
from reconciler.workbench.remote.operation import Operation
from reconciler.workbench.remote.table import GROUPS
from reconciler.workbench.remote.transfers import Attachment

STATUS = {1: 409, 2: 422, 3: 503}
"""For each exit code."""

BYTES: dict[str, Any] = {"content": {"application/octet-stream": {}, "image/png": {}}}
STREAM = {"requestBody": {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}}
Wait = Annotated[float, Query(ge=0, le=50, description="The most seconds to wait for the job's end.")]
By = Annotated[
    str,
    Query(max_length=200, pattern=r"^[^\x00]*$", description="Who does it, for the record; else the server's user."),
]


class Refusal(Value):
    problems: tuple[str, ...]


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning}
    for status, meaning in {
        401: "The token is missing or wrong.",
        403: "The path, the host or the origin is not allowed.",
        409: "The artwork is not in a state for this.",
        422: "The request or a file is wrong.",
        503: "The host or a tool broke.",
    }.items()
}


def router(caller: Caller) -> APIRouter:
    routes = APIRouter(prefix="/api", responses=REFUSALS)
    for title, group in GROUPS.items():
        for each in group:
            routes.add_api_route(
                f"/{each.name}",
                _endpoint(caller, each),
                methods=["GET" if each.effect == "reads" else "POST"],
                operation_id=each.name,
                summary=each.name.replace("_", " "),
                description=each.description,
                tags=[title],
                responses=_answers(each.result, is_job=each.is_job),
            )
    routes.add_api_route(
        "/guest_upload",
        _upload(caller),
        methods=["POST"],
        operation_id="guest_upload",
        tags=["Guest"],
        responses=_answers(str, is_job=True),
        openapi_extra=STREAM,
    )
    routes.add_api_route(
        "/workspace_upload",
        _gather(caller),
        methods=["POST"],
        operation_id="workspace_upload",
        tags=["Keeping"],
        openapi_extra=STREAM,
    )
    return routes


def answer(result: object, status: int = 200) -> Response:
    """A file is never given a type that a browser would run."""
    if not isinstance(result, Attachment):
        return Response(json.dumps(to_jsonable_python(result)), status, media_type="application/json")
    kind = "image/png" if result.name.endswith(".png") else "application/octet-stream"
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(result.name, errors='replace')}"}
    headers |= {"Reconcile-Note": quote(result.note, safe=" :/?=&", errors="replace")} if result.note else {}
    if isinstance(result.content, Path):
        return FileResponse(result.content, headers=headers, media_type=kind)
    return Response(result.content, headers=headers, media_type=kind)


def refuse(error: ReconcileError | OSError) -> Response:
    status = 403 if isinstance(error, Forbidden) else STATUS[explained(error).exit_code]
    return answer({"problems": problems_of(error)}, status)


def _answers(result: Any, *, is_job: bool) -> dict[int | str, dict[str, Any]]:
    if not is_job:
        return {200: BYTES if result is Attachment else {"model": result}}
    job = Job[result]
    return {200: {"model": job}, 202: {"model": job, "description": "It goes on. Follow it with job_show."}}


def _endpoint(caller: Caller, each: Operation) -> Callable[..., Response]:
    def read(arguments: Any) -> Response:
        return answer(each.call(caller, arguments))

    def change(request: Request, arguments: Any, wait: Wait = 10, by: By = "") -> Response:
        left_out = each.arguments.model_fields.keys() - arguments.model_fields_set - {"by"}
        if misplaced := sorted(left_out & request.query_params.keys()):  # such as `private`, which would go unheeded
            raise InvalidInput(*(f"{key}: is in the query; put it in the JSON body" for key in misplaced))
        return _awaited(caller, each.call(caller.going_by(by), arguments), wait)

    # FastAPI learns what to parse, and what to describe, from annotations alone.
    endpoint = change if each.is_job else read
    endpoint.__annotations__["arguments"] = Annotated[each.arguments, Query() if each.effect == "reads" else Body()]
    return endpoint


def _awaited(caller: Caller, job: Job[Any], wait: float) -> Response:
    job = caller.jobs.follow(job.id, wait)
    return answer(job, 202 if job.state == "running" else STATUS.get(job.error_code, 200))


def _upload(caller: Caller) -> Callable[..., Any]:
    async def upload(
        request: Request,
        name: Annotated[str, Query(pattern=f"^{NAME}$")],
        folder: Annotated[str, Query(description="In the guest.", pattern=r"^[^\x00]+$")],
        file: Annotated[str, Query(description="Its name there.", pattern=r"^[^/\x00]+$")],
        wait: Wait = 10,
        by: By = "",
    ) -> Response:
        """Put the request's body into the guest, as a file."""
        await run_sync(caller.session.known, name)
        if file in (".", "..") or len(file.encode()) > 255:
            raise InvalidInput(f'"{file[:80]}" cannot be the name of a file; give a plain one of up to 255 bytes')
        scratch = tempfile.TemporaryDirectory(dir=caller.session.home.cache)
        person, source = caller.going_by(by), Path(scratch.name, file)

        def push() -> str:
            with scratch:
                return guests.push(person.session, name, source, folder.rstrip("/\\") + "/")

        try:
            await _receive(request, source, file)
            job = operation.start(person, "guest_upload", [name], push)
        except BaseException:
            scratch.cleanup()
            raise
        return await run_sync(_awaited, caller, job, wait)

    return upload


def _gather(caller: Caller) -> Callable[..., Any]:
    async def gather(
        request: Request,
        upload: Annotated[str, Query(description="An id of your choosing.", pattern="^[0-9a-f]{16,32}$")],
        path: Annotated[str, Query(description="The file's, within the work.", pattern=r"^[^\x00]+$")],
        modified: Annotated[float | None, Query(description="In seconds since 1970.", ge=0, le=2**33)] = None,
    ) -> None:
        """Take one file of a work. `workspace_keep` then puts all of them in the workspace."""
        with files.atomic(uploads.place_for(caller, upload, path)) as partial:
            await _receive(request, partial, path)
            os.utime(partial, None if modified is None else (modified, modified))

    return gather


async def _receive(request: Request, target: Path, name: str) -> None:
    room = disk_usage(target.parent).free // 2
    with target.open("wb") as stream:
        async for piece in request.stream():
            if (room := room - len(piece)) < 0:
                raise InvalidInput(f"{name}: would take more than half of the free space here; free some")
            await run_sync(stream.write, piece)
