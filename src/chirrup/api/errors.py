"""Every failure is answered as `{"error": "..."}`."""

import logging
from typing import Any

import falcon
import msgspec
from falcon.asgi import Request, Response, WebSocket

from chirrup import metrics
from chirrup.actions.security.oauth import OAuthRefusal
from chirrup.api.call import CORS_HEADERS
from chirrup.backends.disk import CannotWrite, disk_reason
from chirrup.model.errors import InvalidRecord, Refusal, Unavailable
from chirrup.model.limits import Throttled

log = logging.getLogger(__name__)


async def answer_error(
    request: Request,
    response: Response | None,
    error: Exception,
    params: dict[str, Any],
    ws: WebSocket | None = None,
) -> None:
    status, body, headers = _describe(request, error)
    metrics.REFUSALS.labels(status).inc()
    if ws:
        await ws.close(3000 + status)
    if response:
        response.status = status
        response.content_type = falcon.MEDIA_JSON
        response.data = msgspec.json.encode(body)
        response.set_headers(CORS_HEADERS)
        response.set_headers(headers)


def _describe(request: Request, error: Exception) -> tuple[int, dict[str, str], Any]:
    match error:
        case OAuthRefusal():
            return error.status, {"error": error.code, "error_description": str(error)}, {}
        case InvalidRecord():
            return error.status, {"error": "Record invalid", "details": str(error)}, {}
        case Throttled():
            return error.status, {"error": str(error)}, error.headers
        case Unavailable():
            return error.status, {"error": str(error)}, {"retry-after": "2"}
        case Refusal():
            return error.status, {"error": str(error)}, {}
        case OSError() if reason := disk_reason(error):
            return _describe(request, CannotWrite(reason, f"for {request.uri_template}"))
        case falcon.HTTPError():
            message = error.description or error.title.partition(" ")[2]
            return error.status_code, {"error": message}, error.headers or {}
    # The route, not the path or the query, which can hold secrets.
    log.error("%s %s failed", request.method, request.uri_template, exc_info=error)
    return 500, {"error": "The server failed. The cause is in its log."}, {}
