"""Listens on a port, and runs an application there."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import uvicorn
from starlette.types import ASGIApp

from simcore.errors import SimcoreError
from simcore.service.auth import AuthMiddleware, is_loopback

LOOPBACK = "127.0.0.1"

_SHUTDOWN_SECONDS = 5  # Seconds that requests have to finish, once the server is told to stop.


class Server:
    """Binds its port at once, so `url` may be given out before it runs. Port 0 is any free one.

    With `token_in_link`, `url` holds the token, and is all that a browser needs.
    """

    def __init__(
        self, host: str = LOOPBACK, port: int = 0, token: str | None = None, token_in_link: bool = False
    ) -> None:
        if token is not None and not (token.isascii() and token.isprintable() and token.split() == [token]):
            raise SimcoreError("the token must be printable ASCII, not empty and with no spaces")
        if not is_loopback(host) and not token:
            raise SimcoreError(
                f"other machines can reach {host or 'every address'}, so it needs a token: "
                "set SIMCORE_TOKEN, or give --token"
            )
        self._token, self._token_in_link, self.is_public = token, token_in_link, not is_loopback(host)
        family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        # With the protocol named, asyncio turns off Nagle's delay, which is 40 ms on each small answer.
        self._socket = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        try:
            if os.name == "posix":  # On Windows it would let two servers share the port.
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._socket.bind((host, port))
            self._socket.listen()
        except (OSError, TypeError) as error:
            self._socket.close()
            cause = (getattr(error, "strerror", None) or str(error)).lower()
            raise SimcoreError(f"cannot listen on {name}:{port}: {cause}") from None
        address, port, *_ = self._socket.getsockname()
        name = _own_address(family) if address in ("0.0.0.0", "::") else name
        query = f"/?{urlencode({'token': token})}" if token and token_in_link else ""
        self.url = f"http://{name}:{port}{query}"

    def run(self, app: ASGIApp) -> None:
        """Serves until Ctrl-C or SIGTERM, and then returns, so that the caller can tidy up."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with self._socket, suppress(KeyboardInterrupt):
            self._server(app).run([self._socket])

    @contextmanager
    def running(self, app: ASGIApp) -> Iterator[str]:
        """Serves on a thread for as long as the block lasts, and yields the URL."""
        server = self._server(app)
        thread = threading.Thread(target=server.run, args=([self._socket],))
        with self._socket:
            thread.start()
            try:
                yield self.url
            finally:
                server.should_exit = True
                thread.join()

    def _server(self, app: ASGIApp) -> uvicorn.Server:
        protected = AuthMiddleware(app, self._token, self.is_public, self._token_in_link)
        return uvicorn.Server(
            uvicorn.Config(
                protected, log_level="warning", lifespan="off", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
            )
        )


def _own_address(family: socket.AddressFamily) -> str:
    """Returns the address at which others reach this machine, as a URL spells it; or else its name."""
    is_v6 = family == socket.AF_INET6
    # Connecting a UDP socket sends nothing. It only picks a route, here to an address kept for examples.
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect(("2001:db8::1" if is_v6 else "192.0.2.1", 9))
        address: str = probe.getsockname()[0]
        return f"[{address}]" if is_v6 else address
    return socket.gethostname()
