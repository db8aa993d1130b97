"""Receives a request's body into a temporary file, so that waiting uploads take no memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from starlette.requests import ClientDisconnect, Request

from simcore import limits
from simcore.files import os_errors_as
from simcore.service.errors import ApiError

_UPLOAD_SECONDS = 60


@asynccontextmanager
async def uploaded(request: Request) -> AsyncIterator[Path]:
    """Yields a file that holds the body, and deletes it afterwards."""
    _check_size(int(request.headers.get("content-length", 0)))
    with ExitStack() as stack:
        with os_errors_as("an upload's temporary file", "written"):
            # A folder, because Windows lets no other process open a NamedTemporaryFile.
            folder = stack.enter_context(TemporaryDirectory(prefix="simcore-", ignore_cleanup_errors=True))
            path = Path(folder, "upload")
            with path.open("wb") as file:
                await _receive(request, file)
        yield path


async def _receive(request: Request, file: BinaryIO) -> None:
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for block in request.stream():
                _check_size(file.tell() + len(block))
                file.write(block)
    except (TimeoutError, ClientDisconnect):
        raise ApiError("slow_upload", f"the body did not arrive within {_UPLOAD_SECONDS} s") from None


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise ApiError("too_large", f"the body is larger than the limit of {limits.FILE_BYTES >> 20} MB")
