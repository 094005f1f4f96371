"""What a request that is shed is told. It is made once, and needs no second request."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from chirrup.api.call import CORS_HEADERS

_WORDS = "The server is too busy. Try again in a moment."
_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Busy right now</title>
<style>
:root {{ color-scheme: light dark; font: 1rem/1.45 system-ui, sans-serif; }}
main {{ max-width: 26rem; margin: 20vh auto; padding: 1rem; }}
</style>
<main><h1>Busy right now</h1><p>{_WORDS} Nothing was changed, so it is safe to reload.</p></main>
"""


class Busy(NamedTuple):
    body: bytes
    headers: list[tuple[str, str]]
    raw_headers: list[tuple[bytes, bytes]]


def _busy(media_type: str, body: bytes) -> Busy:
    own = {"content-type": media_type, "content-length": str(len(body)), "retry-after": "2"}
    headers = [*CORS_HEADERS, *own.items()]
    return Busy(body, headers, [(name.encode(), value.encode()) for name, value in headers])


_FOR_BROWSERS = _busy("text/html; charset=utf-8", _PAGE.encode())
_FOR_APPS = _busy("application/json", msgspec.json.encode({"error": _WORDS}))


def busy_answer(scope: Mapping[str, Any]) -> Busy:
    is_page = not scope["path"].startswith("/api/") and any(
        name == b"accept" and b"text/html" in value for name, value in scope["headers"]
    )
    return _FOR_BROWSERS if is_page else _FOR_APPS
