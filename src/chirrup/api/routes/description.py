"""The API's description of itself."""

from functools import cache
from typing import Any

import msgspec

from chirrup.api.call import Call
from chirrup.api.openapi import describe_api
from chirrup.api.routing import Access, route


@route("GET", "/api/openapi.json", access=Access.IGNORED, returns=dict[str, Any])
async def get_openapi(call: Call) -> bytes:
    return _description(call.core.settings.url)


@cache
def _description(base_url: str) -> bytes:
    return msgspec.json.encode(describe_api(base_url))
