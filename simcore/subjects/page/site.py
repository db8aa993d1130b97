"""Answers a page's requests from the game's folder, its routes or its dev server, and refuses the rest.

Nothing listens on a port: the browser hands each request to `Site.answer`.
"""

import ipaddress
import json
import mimetypes
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import Error, Route
from xxhash import xxh3_64_hexdigest

from simcore.errors import ScenarioError
from simcore.model.program import Program, is_address
from simcore.subjects.page.scripts import Scripts, is_installed, without_hash
from simcore.subjects.program.scratch import Scratch, game_folder
from simcore.usercode.javascript import text_of_script

_ORIGIN = "http://game.localhost"  # The same in every run, and a secure context.
_TYPES = mimetypes.MimeTypes()  # Python's own table, and not the machine's.
_TYPES.add_type("text/javascript", ".cjs")
_TYPES.add_type("application/wasm", ".wasm")
# A call of `import`. Its stand-in is as long, so source maps still fit.
_IMPORT = re.compile(r"(?<![\w$.'\"`])import(?=\s*\()(?!\s*\([\w\s,]*\)\s*\{)")


class Site:
    def __init__(self, program: Program) -> None:
        assert program.page
        self.root, self._program, self._files = game_folder(program), program, Scratch(program)
        self._is_served = is_address(program.page)
        if self._is_served:
            self.url = program.page
            if not (program.network or _is_loopback(self.url)):
                raise ScenarioError(f"program.page: {self.url} is not on this machine")
        else:
            page = Path(program.page).resolve()
            if not page.is_file():
                raise ScenarioError(f"program.page: there is no file {page}")
            if not page.is_relative_to(self.root):
                raise ScenarioError(f"program.cwd: the page is not in {self.root}, the folder to serve")
            self.url = f"{_ORIGIN}/{quote(page.relative_to(self.root).as_posix())}"
        self.url += f"?{'&'.join(program.args)}" if program.args else ""
        self.origin = "{}://{}".format(*urlsplit(self.url))
        for address, path in (program.routes or {}).items():
            if not Path(path).exists():
                raise ScenarioError(f"program.routes: there is no file {path}, for {address}")
        self.scripts = Scripts(self.root, self.name_of, self._read)
        self.data: dict[str, str] = {}  # The hash of each file that is not the game's own code.
        self.missing: dict[str, str] = {}  # By address, the kind of request that found nothing,
        self.refused: dict[str, str] = {}  # and that was for another machine.
        self._contents: dict[str, str] = {}

    def name_of(self, url: str) -> str:
        """Returns a file's name in the game's folder, or else its address."""
        parts = urlsplit(url)
        is_own = url.startswith(f"{self.origin}/")
        name = unquote(parts.path)[1:] if is_own else f"{parts.scheme}://{parts.hostname}{parts.path}"
        return name + "index.html" if is_own and parts.path.endswith("/") else name

    def why_missing(self, url: str) -> str:
        name = self.name_of(url)
        if self._is_served or is_address(name):
            return f"nothing is served at {url.partition('?')[0]}; is the dev server running?"
        if (self.root / name).exists():
            return "simcore serves no hidden file, and follows no link out of the game's folder"
        if any((folder / name).is_file() for folder in self.root.parents[:3]):
            return "it is outside the page's folder; set `program.cwd` to the folder to serve"
        return "there is no such file"

    async def answer(self, route: Route) -> None:
        with suppress(Error):  # The page has closed.
            await self._answer(route)

    async def _answer(self, route: Route) -> None:
        url, kind = route.request.url, route.request.resource_type
        if url == f"{self.origin}/.simcore":  # The probe asks what an image or a sound is.
            name = self.name_of(route.request.post_data or "")
            return await route.fulfill(body=json.dumps([name, self._contents.get(name, "")]))
        headers, status = {"access-control-allow-origin": "*"}, 200
        if self._path_of(url) or url.startswith(f"{_ORIGIN}/"):
            body = self._read(url)
            headers["content-type"] = _TYPES.guess_type(self.name_of(url))[0] or "application/octet-stream"
        elif _is_loopback(url) or self._program.network:
            try:
                response = await route.fetch(max_redirects=0, timeout=0)
            except Error:
                self.missing[url] = kind
                return await route.abort("connectionrefused")
            headers, status, body = response.headers, response.status, await response.body()
        else:
            self.refused[url] = kind
            return await route.abort("internetdisconnected")
        if body is None or status >= 400:
            self.missing[url] = kind
            return await route.fulfill(
                status=404 if body is None else status, headers=headers, body=body or ""
            )
        name = self.name_of(url)
        self._contents[name] = f"{zlib.crc32(body):08x}"
        is_code = status == 200 and kind in ("script", "document")
        text = text_of_script(body) if is_code else ""
        if not (is_code and self.scripts.add(url, text)) and not (self._is_served and is_installed(name)):
            self.data[without_hash(name, self.data)] = xxh3_64_hexdigest(body)
        if is_code:
            body = _IMPORT.sub("$impor", text).encode()  # As it was read, so that V8's offsets fit.
            headers["content-type"] = f"text/{'html' if kind == 'document' else 'javascript'}; charset=utf-8"
        headers = {
            key: value for key, value in headers.items() if key not in ("content-length", "content-encoding")
        }
        return await route.fulfill(status=status, headers=headers, body=body)

    def _read(self, url: str) -> bytes | None:
        name = self.name_of(url)
        if name in self._program._old_files:
            return self._program._old_files[name]
        with suppress(OSError, ValueError):
            if (path := self._path_of(url)) and path.is_file():
                return path.read_bytes()
        return None

    def _path_of(self, url: str) -> Path | None:
        bare = url.partition("?")[0]
        for address, path in (self._program.routes or {}).items():
            if address in (url, bare, self.name_of(url)):
                return Path(path)
            if address.endswith("/") and bare.startswith(address):
                return _within(Path(path), unquote(bare.removeprefix(address)))
        found = _within(self.root, self.name_of(url)) if url.startswith(f"{_ORIGIN}/") else None
        return found and self._files.original(found)


def can_replace(program: Program, names: Iterable[str]) -> bool:
    """Whether other versions of these files could be served. A bundle's sources would have to be built."""
    is_built = any(name.startswith("../") or name.endswith((".ts", ".tsx", ".jsx")) for name in names)
    return not (is_built or is_address(program.page or ""))


def _within(folder: Path, name: str) -> Path | None:
    if any(part.startswith(".") for part in name.split("/")) or "\0" in name:
        return None
    path = (folder / name).resolve()
    return path if path.is_relative_to(folder.resolve()) else None


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
