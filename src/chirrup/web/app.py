"""Puts the pages and their static files on an ASGI app."""

import re
from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import falcon
from falcon.asgi import App, Request, Response

from chirrup.core import Core
from chirrup.model.errors import NotFound
from chirrup.web.assets import StaticFiles
from chirrup.web.media import MediaFiles
from chirrup.web.routing import Access, WebPage, all_pages
from chirrup.web.serving import responder
from chirrup.web.visit import Visit


def add_web(app: App[Request, Response], core: Core) -> None:
    app.resp_options.secure_cookies_by_default = False  # each cookie says so itself
    app.add_route("/static/{name}", StaticFiles())
    app.add_route("/media/{folder}/{name}", MediaFiles(core))
    responders: dict[str, dict[str, Any]] = defaultdict(dict)
    for page in all_pages():
        respond = responders[page.path][f"on_{page.method.lower()}"] = responder(core, page)
        if page.method == "GET":
            responders[page.path]["on_head"] = respond
    show_missing = responder(core, WebPage("GET", "unknown", _missing, Access.VISITOR))

    async def unknown(request: Request, response: Response | None, **fields: Any) -> None:
        if not response or "text/html" not in request.accept:
            raise falcon.HTTPRouteNotFound
        await show_missing(request, response)

    # A browser can be left at a form's address, so that too is answered with a page.
    # The longest first segment first, or `/@{name}` would take `/@{name}.rss`.
    for path in sorted(responders, key=lambda path: -len(path.split("/")[1])):
        app.add_route(path, SimpleNamespace(**{"on_get": unknown} | responders[path]))

    app.add_sink(unknown, re.compile("/(?!api/)"))  # type: ignore[arg-type]


async def _missing(visit: Visit) -> None:
    raise NotFound
