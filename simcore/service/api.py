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
from simcore.service import jobs, schemas
from simcore.service.dispatch import Dispatcher
from simcore.service.errors import ApiError, Error
from simcore.service.store import Store
from simcore.workers.jobs import Pool

_UPLOAD_SECONDS = 60


def create_app(store: Store, pool: Pool, queue: int) -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # Served below. FastAPI's own pages for it would load scripts from the internet.
        responses={"default": {"model": Error, "description": "An error"}},
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in (SimcoreError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _error_response)
    workers = Dispatcher(pool, queue)

    @app.post("/v1/runs", openapi_extra=schemas.SCENARIO_REQUEST)
    async def run_scenario(request: Request) -> schemas.Ran:
        """Simulates a scenario, checks its `expect` and stores the replay. It cannot name files."""
        with workers.slot():
            kind = request.headers.get("content-type", "").lower()
            summary, data, failed = await workers.call(jobs.run_posted, await _read_body(request), kind)
            await asyncio.to_thread(store.add, summary, data)
        return schemas.Ran(**dict(summary), failed=failed)

    @app.post("/v1/replays", openapi_extra=schemas.REPLAY_REQUEST)
    async def verify_replay(request: Request) -> schemas.Verified:
        """Simulates a replay's own scenario again and compares every tick. One that passes is stored."""
        with workers.slot():
            data = await _read_body(request)
            found, summary = await workers.call(jobs.verify_posted, data)
            if summary:
                await asyncio.to_thread(store.add, summary, data)
        return schemas.Verified(**asdict(found), replay=summary)

    @app.get("/v1/replays")
    def list_replays(after: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> schemas.Listing:
        """The stored replays, in order of id."""
        replays, last = store.list_page(after, limit)
        return schemas.Listing(replays=replays, next=last)

    @app.get("/v1/replays/{id}", response_class=FileResponse, openapi_extra=schemas.REPLAY_RESPONSE)
    def fetch_replay(id: str) -> Response:
        """The replay file."""
        return FileResponse(store.file(id), media_type="application/octet-stream", filename=f"{id}.replay")

    @app.get("/v1/replays/{id}/view", response_class=HTMLResponse)
    async def view_replay(id: str, other: str | None = None) -> Response:
        """The viewer's page, with `other` as a ghost."""
        files = store.file(id), None if other is None else store.file(other, "other")
        with workers.slot():
            return HTMLResponse(await workers.call(jobs.view_stored, *files))

    @app.get("/v1/replays/{id}/diff/{other}")
    async def diff_replays(id: str, other: str) -> schemas.Difference:
        """How `other` differs from `id`."""
        files = store.file(id), store.file(other, "other")
        with workers.slot():
            return schemas.Difference(**await workers.call(jobs.diff_stored, *files))

    @app.get("/v1/health")
    async def health() -> schemas.Health:
        """Answers at once, however busy the workers are."""
        return schemas.Health(version=version("simcore"), workers=pool.workers, jobs=workers.jobs)

    @app.get("/openapi.json", include_in_schema=False)
    @app.get("/v1/openapi.json", include_in_schema=False)
    @cache
    def openapi() -> dict[str, Any]:
        return schemas.openapi(app)

    return app


async def _read_body(request: Request) -> bytes:
    too_large = ApiError("too_large", f"the body is larger than the limit of {limits.FILE_BYTES >> 20} MB")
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
        raise ApiError("slow_upload", f"the body did not arrive within {_UPLOAD_SECONDS} s") from None
    return bytes(body)


async def _error_response(request: Request, error: Exception) -> Response:
    match error:
        case ApiError():
            return error.response()
        case RequestValidationError():
            field, cause = str(error.errors()[0]["loc"][-1]), error.errors()[0]["msg"]
            return ApiError("invalid", f"{field}: {cause}", field).response()
        case HTTPException(status_code=404 | 405):
            message = f"there is no {request.method} {request.url.path}; /v1/openapi.json lists the routes"
            response = ApiError("not_found" if error.status_code == 404 else "bad_method", message).response()
            response.headers.update(error.headers or {})
            return response
        case SimcoreError():  # The store cannot be written, say. uvicorn logs anything else itself.
            logging.getLogger("uvicorn.error").error("%s", error)
    return ApiError("failed", "the server has failed; its log says why").response()
