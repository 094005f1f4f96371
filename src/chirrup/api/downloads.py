"""Sends a file from the media store, whole or by range."""

import asyncio
import re
from collections.abc import AsyncIterator

import falcon
from falcon.asgi import Request, Response

from chirrup.backends.files import Files

_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")


def send_file(request: Request, response: Response, files: Files, key: str, size: int) -> None:
    asked = _asked_range(request.get_header("range") or "", size)
    start, end = asked or (0, size)
    if asked:
        response.status = 206
        response.content_range = start, end - 1, size
    response.accept_ranges = "bytes"
    response.content_length = end - start
    if request.method == "GET":
        response.stream = _while_connected(request, files.read(key, start, end))


async def _while_connected(request: Request, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """A player hangs up at every seek, and Falcon would go on reading to the end of the file."""

    async def hanging_up() -> None:
        # Falcon has no public way to hear of this while it sends.
        while (await request._receive())["type"] != "http.disconnect":
            pass

    hung_up = asyncio.create_task(hanging_up())
    try:
        async for chunk in chunks:
            yield chunk
            if hung_up.done():
                return
    finally:
        hung_up.cancel()


def _asked_range(header: str, size: int) -> tuple[int, int] | None:
    """HTTP lets a server ignore a range, as this does with several, or with a malformed one."""
    match = _RANGE.fullmatch(header)
    first, last = match.groups() if match else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    start = int(first) if first else max(0, size - int(last))
    if start >= size:
        raise falcon.HTTPRangeNotSatisfiable(size)
    return start, min(size, int(last) + 1) if first and last else size
