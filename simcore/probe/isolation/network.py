"""Keeps sockets on this machine. Anything else fails as it does with the cable pulled."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from ..imports import ImportHook
from .overlay import Overlay

_ADDRESS_POSITIONS = {"connect": 0, "connect_ex": 0, "bind": 0, "sendto": -1, "sendmsg": 3}


def install(overlay: Overlay, hook: ImportHook, refused: Callable[[str], None] | None) -> None:
    """`refused` is told each host that the game could not reach. If it is None, the network is open."""
    hook.after("socket", partial(_patch_sockets, overlay, refused))
    if refused:
        hook.after("socket", partial(_patch_lookups, refused))
        hook.after("webbrowser", lambda module: setattr(module, "open", lambda *args, **options: False))
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            del os.environ[name]  # A proxy on loopback would be a way out.
        os.environ["no_proxy"] = "*"


def _text(host: Any) -> str:
    return host.decode(errors="replace") if isinstance(host, (bytes, bytearray)) else str(host or "")


def _number(host: str) -> Any:
    import ipaddress

    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_own_name(socket: Any, host: str) -> bool:
    return host.lower() in ("localhost", socket.gethostname().lower())


def _unknown(socket: Any) -> OSError:
    error: OSError = socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
    return error


def _patch_sockets(overlay: Overlay, refused: Callable[[str], None] | None, socket: Any) -> None:
    def local(family: int, address: Any, binding: bool) -> Any:
        overlay.note("unseen", "")
        if family == getattr(socket, "AF_UNIX", None):
            if os.fsdecode(address)[:1] in ("", "\0"):  # It is no file.
                return address
            return overlay.to_create(address) if binding else overlay.find(address).actual
        if not refused or not isinstance(address, tuple) or family == getattr(socket, "AF_NETLINK", None):
            return address
        host = _text(address[0])
        number = _number(host)
        if family in (socket.AF_INET, socket.AF_INET6):
            if number and number.is_loopback:
                return address
            if not host or _is_own_name(socket, host) or (number and number.is_unspecified):
                return ("127.0.0.1" if family == socket.AF_INET else "::1", *address[1:])
        refused(host)
        if not number and host != "<broadcast>":
            raise _unknown(socket)
        code = errno.EADDRNOTAVAIL if binding else errno.ENETUNREACH
        raise OSError(code, os.strerror(code))

    def guard(name: str, position: int) -> None:
        original = getattr(socket.socket, name)

        def call(self: Any, *given: Any) -> Any:
            args = list(given)
            try:
                if len(args) > max(position, 0) and args[position] is not None:
                    args[position] = local(self.family, args[position], name == "bind")
            except OSError as error:
                if name == "connect_ex" and not isinstance(error, socket.gaierror):
                    return error.errno
                raise
            return original(self, *args)

        setattr(socket.socket, name, call)

    for name, position in _ADDRESS_POSITIONS.items():
        if hasattr(socket.socket, name):
            guard(name, position)


def _patch_lookups(refused: Callable[[str], None], socket: Any) -> None:
    getaddrinfo, getnameinfo = socket.getaddrinfo, socket.getnameinfo

    def numeric(host: Any, family: int = 0) -> str:
        """Returns an address that needs no look-up."""
        host = _text(host)
        if _number(host):
            return str(host)
        if not host or _is_own_name(socket, host):
            return "::1" if family == socket.AF_INET6 else "127.0.0.1"
        refused(host)
        raise _unknown(socket)

    def address_info(host: Any, port: Any, family: int = 0, *args: Any, **options: Any) -> Any:
        return getaddrinfo(host and numeric(host, family), port, family, *args, **options)

    def by_address(host: Any) -> tuple[str, list[str], list[str]]:
        if not _number(address := numeric(host)).is_loopback:
            refused(address)
            raise socket.herror(2, "Host name lookup failure")
        return "localhost", [], [address]

    socket.getaddrinfo, socket.gethostbyname, socket.gethostbyaddr = address_info, numeric, by_address
    socket.gethostbyname_ex = lambda host: (host, [], [numeric(host)])
    socket.getnameinfo = lambda address, flags: getnameinfo(address, flags | socket.NI_NUMERICHOST)
