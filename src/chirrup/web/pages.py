"""Renders templates. Everything that they print is escaped."""

import falcon
import jinja2
from falcon.asgi import Response

from chirrup.core import Core
from chirrup.web import wording

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("chirrup.web"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(age=wording.age, amount=wording.amount, date=wording.date)
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self' {media}/; media-src {media}/; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def render(core: Core, response: Response, template: str, **values: object) -> None:
    response.content_type = falcon.MEDIA_HTML
    response.set_headers(_HEADERS)
    response.set_header("content-security-policy", _POLICY.format(media=core.settings.media_base))
    response.text = _TEMPLATES.get_template(template).render(settings=core.settings, **values)
