"""The static files: compressed once, and cached for good under an address that names a version."""

import gzip
import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from falcon.asgi import Request, Response

from chirrup.model.errors import NotFound
from chirrup.model.media import CACHE_FOREVER

_FOLDER = Path(__file__).with_name("static")
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


class _Asset(NamedTuple):
    media_type: str
    version: str
    plain: bytes
    compressed: bytes


@cache
def _assets() -> dict[str, _Asset]:
    """A folder such as `style.css/` is served as one file: its parts, in the order of names."""
    found = {}
    for path in _FOLDER.iterdir():
        if path.suffix in _TYPES:
            parts = sorted(path.glob(f"*{path.suffix}")) if path.is_dir() else [path]
            data = b"".join(part.read_bytes() for part in parts)
            version = hashlib.sha256(data).hexdigest()[:10]
            found[path.name] = _Asset(_TYPES[path.suffix], version, data, gzip.compress(data))
    return found


@cache
def asset_url(name: str) -> str:
    return f"/static/{name}?v={_assets()[name].version}"


class StaticFiles:
    async def on_get(self, request: Request, response: Response, name: str) -> None:
        if (asset := _assets().get(name)) is None:
            raise NotFound
        is_versioned = request.get_param("v") == asset.version
        response.set_header("cache-control", CACHE_FOREVER if is_versioned else "max-age=3600")
        response.set_header("vary", "accept-encoding")
        response.set_header("x-content-type-options", "nosniff")
        response.content_type = asset.media_type
        response.data = asset.plain
        if "gzip" in (request.get_header("accept-encoding") or ""):
            response.set_header("content-encoding", "gzip")
            response.data = asset.compressed

    on_head = on_get
