"""Puts the API's routes on an ASGI app."""

from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import falcon
from falcon.asgi import App, Request, Response

from chirrup.api.body import MAX_PARAMETERS
from chirrup.api.call import CORS_HEADERS, responder
from chirrup.api.errors import answer_error
from chirrup.api.routing import all_routes
from chirrup.api.streaming.sockets import STREAMING_PATH, socket_responder
from chirrup.core import Core


def add_api(app: App[Request, Response], core: Core) -> None:
    app.req_options.strip_url_path_trailing_slash = True
    multipart: Any = app.req_options.media_handlers[falcon.MEDIA_MULTIPART]
    multipart.parse_options.max_body_part_count = MAX_PARAMETERS
    app.add_error_handler(Exception, answer_error)
    app.add_error_handler(falcon.HTTPError, answer_error)

    responders: dict[str, dict[str, Any]] = defaultdict(lambda: {"on_options": _preflight})
    for route in all_routes():
        respond = responders[route.path][f"on_{route.method.lower()}"] = responder(core, route)
        if route.method == "GET":
            responders[route.path]["on_head"] = respond
    # Each socket reads in a task of its own, so Falcon need not read ahead in another.
    app.ws_options.max_receive_queue = 0
    responders[STREAMING_PATH]["on_websocket"] = socket_responder(core)
    for path, by_method in responders.items():
        app.add_route(path, SimpleNamespace(**by_method))


async def _preflight(request: Request, response: Response, **fields: str) -> None:
    response.status = 204
    response.set_headers(CORS_HEADERS)
    response.set_headers(
        {
            "access-control-allow-methods": "GET, POST, PUT, PATCH, DELETE",
            # A wildcard does not cover Authorization.
            "access-control-allow-headers": "Authorization, *",
            "access-control-max-age": "7200",
        }
    )
