"""The service's routes."""

import asyncio
import logging
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response

from simcore.errors import SimcoreError
from simcore.service import schemas, tasks
from simcore.service.dispatch import Dispatcher
from simcore.service.errors import ApiError, Error
from simcore.service.store import Order, Store
from simcore.service.uploads import uploaded
from simcore.viewer.bundle import read_asset
from simcore.viewer.html_page import page
from simcore.workers.jobs import Pool

_Name = Annotated[str | None, Query(max_length=200, description="What to call the replay in lists.")]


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
    async def run_scenario(request: Request, name: _Name = None) -> schemas.Ran:
        """Simulates a scenario, checks its `expect` and stores the replay. It cannot name files or code."""
        with workers.slot():
            async with uploaded(request) as file:
                kind, output = request.headers.get("content-type", "").lower(), file.with_name("replay")
                summary, failed = await workers.call(tasks.run_posted, file, kind, output)
                summary = await asyncio.to_thread(store.add, summary, output, name)
        return schemas.Ran(**dict(summary), failed=failed)

    @app.post("/v1/replays", openapi_extra=schemas.REPLAY_REQUEST)
    async def verify_replay(request: Request, name: _Name = None) -> schemas.Verified:
        """Simulates a replay's own scenario again and compares every tick. One that passes is stored."""
        with workers.slot():
            async with uploaded(request) as file:
                found, summary = await workers.call(tasks.verify_posted, file)
                if summary:
                    summary = await asyncio.to_thread(store.add, summary, file, name)
        return schemas.Verified(**asdict(found), replay=summary)

    @app.get("/v1/replays")
    def list_replays(
        after: Annotated[str, Query(description="The `next` of the page before.")] = "",
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        order: Order = "id",
    ) -> schemas.Listing:
        """The stored replays, a page at a time."""
        replays, last = store.list_page(after, limit, order)
        return schemas.Listing(replays=replays, next=last)

    @app.get("/v1/store")
    def store_usage() -> schemas.Usage:
        """How full the store is."""
        return schemas.Usage(used=store.quota.measure(), quota=store.quota.limit)

    @app.get("/v1/replays/{id}", response_class=FileResponse, openapi_extra=schemas.REPLAY_RESPONSE)
    def fetch_replay(id: str) -> Response:
        """The replay file."""
        file = store.file(id)
        return FileResponse(file, media_type="application/octet-stream", filename=file.name)

    @app.get("/v1/replays/{id}/view", response_class=HTMLResponse)
    async def view_replay(id: str, other: str | None = None) -> Response:
        """The viewer's page, with `other` as a ghost."""
        file, ghost = store.file(id), None if other is None else store.file(other, "other")
        with workers.slot():
            if ghost is None:
                return HTMLResponse(await workers.call(tasks.view_stored, store.title(file.stem), file))
            titles = store.title(file.stem), store.title(ghost.stem)
            return HTMLResponse(await workers.call(tasks.compare_stored, titles, file, ghost))

    @app.get("/v1/replays/{id}/diff/{other}")
    async def diff_replays(id: str, other: str) -> schemas.Difference:
        """How `other` differs from `id`."""
        files = store.file(id), store.file(other, "other")
        with workers.slot():
            return schemas.Difference(**await workers.call(tasks.diff_stored, *files))

    @app.get("/v1/health")
    async def health() -> schemas.Health:
        """Answers at once, however busy the workers are."""
        return schemas.Health(version=version("simcore"), workers=pool.workers, jobs=workers.jobs)

    @app.get("/openapi.json", include_in_schema=False)
    @app.get("/v1/openapi.json", include_in_schema=False)
    @cache
    def openapi() -> dict[str, Any]:
        return schemas.openapi(app)

    @app.get("/", include_in_schema=False)
    def front_page() -> Response:
        return HTMLResponse(_front_html())

    @app.get("/docs", include_in_schema=False)
    def api_page() -> Response:
        return HTMLResponse(_api_html())

    return app


async def _error_response(request: Request, error: Exception) -> Response:
    match error:
        case ApiError():
            return error.response(request.scope)
        case RequestValidationError():
            field, cause = str(error.errors()[0]["loc"][-1]), error.errors()[0]["msg"]
            return ApiError("invalid", f"{field}: {cause}", field).response(request.scope)
        case HTTPException(status_code=404 | 405):
            message = f"there is no {request.method} {request.url.path}; /docs lists the routes"
            response = ApiError("not_found" if error.status_code == 404 else "bad_method", message).response(
                request.scope
            )
            response.headers.update(error.headers or {})
            return response
        case SimcoreError():  # The store cannot be written, say. uvicorn logs anything else itself.
            logging.getLogger("uvicorn.error").error("%s", error)
    return ApiError("failed", "the server has failed; its log says why").response(request.scope)


@cache
def _front_html() -> str:
    return page("Run and verify", [read_asset("service/front.html")], "service/front-page.js", live=True)


@cache
def _api_html() -> str:
    return page("API", [read_asset("service/api.html")], "service/api-page.js", live=True)
