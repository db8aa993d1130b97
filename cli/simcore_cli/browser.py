"""Saves pages, and opens them in a browser."""

import os
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

Open = Annotated[bool, typer.Option("--open/--no-open", help="Open the page in the browser.")]

_BROWSER_SECONDS = 5.0  # To wait for a launcher that is the browser itself, and so does not return.


def save_page(page: str, output: Path | None) -> Path:
    """Saves a page. With no `output` it goes to a temporary file, left for the browser to read."""
    import tempfile

    from simcore.files import atomic_write, os_errors_as

    if output is None:
        with os_errors_as("a temporary file", "written"):
            handle, name = tempfile.mkstemp(".html", "simcore-")
            with os.fdopen(handle, "wb") as stream:
                stream.write(page.encode())
        return Path(name)
    with atomic_write(output) as file:
        file.write(page.encode())
    return output


def open_browser(target: Path | str, wait: bool = True) -> None:
    """Opens a file or URL, unless there is no display: Python would start a text browser in the terminal."""
    import webbrowser

    no_display = sys.platform == "linux" and not any(
        map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
    if not no_display:
        url = target.resolve().as_uri() if isinstance(target, Path) else target
        launcher = threading.Thread(target=webbrowser.open, args=(url,), daemon=True)
        launcher.start()
        launcher.join(_BROWSER_SECONDS if wait else 0.0)
