"""The service's errors, which are JSON of one shape, or a page for a browser that followed a link."""

from html import escape

from pydantic import BaseModel, Field
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import Scope

from simcore.errors import SimcoreError
from simcore.viewer.html_page import page

STATUSES = {
    "bad_syntax": 400,
    "bad_token": 401,
    "bad_host": 403,
    "bad_origin": 403,
    "not_found": 404,
    "bad_method": 405,
    "slow_upload": 408,
    "too_large": 413,
    "invalid": 422,
    "timeout": 422,
    "out_of_memory": 422,
    "queue_full": 429,
    "failed": 500,
    "stopping": 503,
    "store_full": 507,
}
_HEADERS = {"queue_full": {"Retry-After": "1"}, "bad_token": {"WWW-Authenticate": 'Basic realm="simcore"'}}


class Error(BaseModel):
    error: str = Field(description="What is wrong, in words.")
    code: str = Field(json_schema_extra={"enum": list(STATUSES)})
    field: str | None = Field(description="The dotted path, parameter or header at fault.")


class ApiError(SimcoreError):
    """An error that is raised in the server or a worker, and answered as an `Error`."""

    def __init__(self, code: str, message: str, field: str | None = None) -> None:
        super().__init__(code, message, field)  # So that it pickles.
        self.code, self.message, self.field = code, message, field

    def response(self, scope: Scope) -> Response:
        status, headers = STATUSES[self.code], _HEADERS.get(self.code)
        # Only a browser that wants a page names this type. Java's client, for one, asks for `text/html`.
        if "application/xhtml+xml" in Headers(scope=scope).get("accept", ""):
            title, home = self.code.replace("_", " ").capitalize(), "../" * (scope["path"].count("/") - 1)
            sections = (
                f"<h1>{title}</h1><p>{escape(self.message)}</p>",
                f'<a class="button" href="./{home}">Home</a>',
            )
            return HTMLResponse(page(title, sections), status, headers)
        # JSON can spell half a surrogate pair, and UTF-8 cannot.
        text, field = (
            part and part.encode(errors="backslashreplace").decode() for part in (self.message, self.field)
        )
        body = {"error": text, "code": self.code, "field": field}
        return JSONResponse(body, status, headers)
