"""Serves media files, whole or by range. Whoever knows a file's address may have it."""

import asyncio
import re
from collections.abc import AsyncIterator

import falcon
from falcon.asgi import Request, Response

from chirrup.backends.files import files_of
from chirrup.core import Core
from chirrup.model.errors import NotFound
from chirrup.model.media import CACHE_FOREVER, content_type

_KEY = re.compile(r"[0-9a-f]{32}/[0-9a-f]{16}\.[a-z0-9]{3,4}")
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_HEADERS = {
    "accept-ranges": "bytes",
    "access-control-allow-origin": "*",
    "cache-control": CACHE_FOREVER,
    "content-security-policy": "default-src 'none'; img-src 'self'; media-src 'self'",
    "x-content-type-options": "nosniff",
}


class MediaFiles:
    def __init__(self, core: Core) -> None:
        self._files = files_of(core.settings)

    async def on_get(self, request: Request, response: Response, folder: str, name: str) -> None:
        key = f"{folder}/{name}"
        if not (_KEY.fullmatch(key) and (kind := content_type(key))):
            raise NotFound
        try:
            size = await self._files.size(key)
        except FileNotFoundError:
            raise NotFound from None
        asked = _asked_range(request.get_header("range") or "", size)
        response.set_headers(_HEADERS)
        response.etag = name
        if name in (request.if_none_match or ()):
            response.status = 304
            return
        start, end = asked or (0, size)
        if asked:
            response.status = 206
            response.content_range = start, end - 1, size
        response.content_type = kind
        response.content_length = end - start
        if request.method == "GET":
            response.stream = _while_connected(request, self._files.read(key, start, end))

    on_head = on_get


async def _while_connected(request: Request, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """A player hangs up at every seek, and Falcon would go on reading to the end of the file."""

    async def hanging_up() -> None:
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
