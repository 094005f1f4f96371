"""Puts the pages and their static files on an ASGI app."""

from pathlib import Path

from falcon.asgi import App, Request, Response

from chirrup.core import Core
from chirrup.web.authorize import AuthorizePage
from chirrup.web.media import MediaFiles
from chirrup.web.public import PAGES, PublicPage


def add_web(app: App[Request, Response], core: Core) -> None:
    app.add_static_route("/static", Path(__file__).with_name("static"))
    app.add_route("/media/{folder}/{name}", MediaFiles(core))
    app.add_route("/oauth/authorize", AuthorizePage(core))
    for path, (template, read) in PAGES.items():
        app.add_route(path, PublicPage(core, template, read))
