"""Rejects requests from other sites' pages, and from clients without the token."""

import secrets
from base64 import b64decode
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from simcore.service.errors import ApiError


def is_loopback(host: str) -> bool:
    """Tells whether a host is this machine, by its spelling alone: DNS is not to be trusted."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


class AuthMiddleware:
    """Checks Host, Origin and the token. `any_host` is for a server that other machines reach.

    With `token_in_link`, the token may also come as `?token=`, which is all that a QR code can carry.
    """

    def __init__(
        self, app: ASGIApp, token: str | None = None, any_host: bool = False, token_in_link: bool = False
    ) -> None:
        self._app, self._token, self._any_host, self._token_in_link = app, token, any_host, token_in_link

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and (error := self._check(scope)):
            answer = error.response(scope) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)

    def _check(self, scope: Scope) -> ApiError | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._any_host and not is_loopback(_hostname(host)):
            return ApiError(
                "bad_host", "Host: this server answers only to localhost and loopback addresses", "Host"
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return ApiError("bad_origin", "Origin: pages from other sites may not call this server", "Origin")
        linked = QueryParams(scope["query_string"]).get("token", "") if self._token_in_link else ""
        given = linked.encode() or _given_token(headers)
        if self._token and not secrets.compare_digest(given, self._token.encode()):
            message = (
                "Authorization: the token is missing or wrong; send `Authorization: Bearer TOKEN`, "
                "or in a browser give it as the password"
            )
            return ApiError("bad_token", message, "Authorization")
        return None


def _hostname(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _given_token(headers: Headers) -> bytes:
    """Returns the bearer token; or the password of a browser's prompt, since a browser sends no other."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
