"""oEmbed: a public post as HTML for another site."""

import re
from html import escape
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from chirrup.api.call import Call
from chirrup.api.params import Params
from chirrup.api.routing import Access, route
from chirrup.model import clock, markup
from chirrup.model.errors import NotFound
from chirrup.model.ids import parse_id, time_of
from chirrup.model.text import find_entities

_WIDTH = 400
_POST_PATH = re.compile(r"/@\w+/(\d+)/?")


class Embedding(Params, frozen=True):
    url: str
    maxwidth: Annotated[int, Meta(ge=1)] = _WIDTH


class OEmbed(msgspec.Struct, kw_only=True):
    type: Literal["rich"] = "rich"
    version: Literal["1.0"] = "1.0"
    title: str
    author_name: str
    author_url: str
    provider_name: str
    provider_url: str
    cache_age: int = 86400
    html: str
    width: int
    height: int | None = None


@route("GET", "/api/oembed", access=Access.IGNORED)
async def get_oembed(call: Call, params: Embedding) -> OEmbed:
    """A plain `blockquote`, with no script or frame. A content warning stands in for its post."""
    settings = call.core.settings
    path = _POST_PATH.fullmatch(params.url.removeprefix(settings.url))
    if not path or (id := parse_id(path[1])) is None:
        raise NotFound
    scene = call.scene()
    post = await scene.original(id)
    author = scene.accounts[post.account_id]
    text = post.warning or post.text
    body = markup.to_html(text, find_entities(text), post.mentions, settings.url)
    url = markup.post_url(settings.url, author.username, post.id)
    name = author.display_name or author.username
    width = min(params.maxwidth, _WIDTH)
    return OEmbed(
        title=f"Post by @{author.username}",
        author_name=name,
        author_url=markup.profile_url(settings.url, author.username),
        provider_name=settings.title,
        provider_url=f"{settings.url}/",
        html=f'<blockquote cite="{url}" style="max-width:{width}px">{body}'
        f'<footer>{escape(name)}, <a href="{url}">{clock.iso_date(time_of(post.id))}</a></footer>'
        "</blockquote>",
        width=width,
    )
