"""The routes under /v1."""

import asyncio
import logging
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import FileResponse, HTMLResponse, Response

from simcore import limits
from simcore.errors import SimcoreError
from simcore.service import answers, jobs
from simcore.service.dispatch import Dispatcher
from simcore.service.refusals import Error, Refusal
from simcore.service.store import Store
from simcore.workers.jobs import Pool

_UPLOAD_SECONDS = 60


def service(store: Store, pool: Pool, queue: int) -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # Served below. FastAPI's own pages for it would load scripts from the internet.
        responses={"default": {"model": Error, "description": "An error"}},
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in (SimcoreError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refuse)
    workers = Dispatcher(pool, queue)

    @app.post("/v1/runs", openapi_extra=answers.TAKES_SCENARIO)
    async def run_scenario(request: Request) -> answers.Ran:
        """Simulates a scenario, checks its `expect` and stores the replay. It cannot name files."""
        with workers.place():
            kind = request.headers.get("content-type", "").lower()
            summary, data, failed = await workers.call(jobs.run_posted, await _body(request), kind)
            await asyncio.to_thread(store.add, summary, data)
        return answers.Ran(**dict(summary), failed=failed)

    @app.post("/v1/replays", openapi_extra=answers.TAKES_REPLAY)
    async def verify_replay(request: Request) -> answers.Verified:
        """Simulates a replay's own scenario again and compares every tick. One that passes is stored."""
        with workers.place():
            data = await _body(request)
            found, summary = await workers.call(jobs.verify_posted, data)
            if summary:
                await asyncio.to_thread(store.add, summary, data)
        return answers.Verified(**asdict(found), replay=summary)

    @app.get("/v1/replays")
    def list_replays(after: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> answers.Listing:
        """The stored replays, in order of id."""
        replays, last = store.listed(after, limit)
        return answers.Listing(replays=replays, next=last)

    @app.get("/v1/replays/{id}", response_class=FileResponse, openapi_extra=answers.GIVES_REPLAY)
    def fetch_replay(id: str) -> Response:
        """The replay file."""
        return FileResponse(store.file(id), media_type="application/octet-stream", filename=f"{id}.replay")

    @app.get("/v1/replays/{id}/view", response_class=HTMLResponse)
    async def view_replay(id: str, other: str | None = None) -> Response:
        """The viewer's page, with `other` as a ghost."""
        files = store.file(id), None if other is None else store.file(other, "other")
        with workers.place():
            return HTMLResponse(await workers.call(jobs.view_stored, *files))

    @app.get("/v1/replays/{id}/diff/{other}")
    async def diff_replays(id: str, other: str) -> answers.Difference:
        """How `other` differs from `id`."""
        files = store.file(id), store.file(other, "other")
        with workers.place():
            return answers.Difference(**await workers.call(jobs.diff_stored, *files))

    @app.get("/v1/health")
    async def health() -> answers.Health:
        """Answers at once, however busy the workers are."""
        return answers.Health(version=version("simcore"), workers=pool.workers, jobs=workers.jobs)

    @app.get("/openapi.json", include_in_schema=False)
    @app.get("/v1/openapi.json", include_in_schema=False)
    @cache
    def openapi() -> dict[str, Any]:
        return answers.openapi(app)

    return app


async def _body(request: Request) -> bytes:
    too_large = Refusal("too_large", f"the body is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    if int(request.headers.get("content-length", 0)) > limits.FILE_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for block in request.stream():
                body += block
                if len(body) > limits.FILE_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise Refusal("slow_upload", f"the body did not arrive within {_UPLOAD_SECONDS} s") from None
    return bytes(body)


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case Refusal():
            return error.response()
        case RequestValidationError():
            field, cause = str(error.errors()[0]["loc"][-1]), error.errors()[0]["msg"]
            return Refusal("invalid", f"{field}: {cause}", field).response()
        case HTTPException(status_code=404 | 405):
            message = f"there is no {request.method} {request.url.path}; /v1/openapi.json lists the routes"
            response = Refusal("not_found" if error.status_code == 404 else "bad_method", message).response()
            response.headers.update(error.headers or {})
            return response
        case SimcoreError():  # The store cannot be written, say. uvicorn logs anything else itself.
            logging.getLogger("uvicorn.error").error("%s", error)
    return Refusal("failed", "the server has failed; its log says why").response()
