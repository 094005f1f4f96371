"""What a visitor can read without logging in: the front page, accounts, posts and hashtags."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from falcon.asgi import Request, Response

from chirrup.api.body import parse_form
from chirrup.api.paging import Cursor, Paging
from chirrup.api.params import Params, convert
from chirrup.core import Core
from chirrup.model.errors import NotFound, Refusal
from chirrup.model.ids import parse_id
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.model.text import is_tag
from chirrup.model.viewer import ANONYMOUS
from chirrup.reads import timelines
from chirrup.reads.account_posts import Choice, account_timeline
from chirrup.reads.accounts import account_named
from chirrup.reads.feeds import read_feed
from chirrup.reads.presenter import statuses_json
from chirrup.reads.scene import Scene
from chirrup.reads.threads import thread_around
from chirrup.web.pages import render

Values = dict[str, Any]
# Takes the scene, the span asked for and the fields of the path. Returns the template's values.
Read = Callable[..., Awaitable[Values]]


class _Older(Params, frozen=True):
    max_id: Cursor | None = None


class PublicPage:
    """Templates are given the API's own JSON, so a page can show nothing that the API would not."""

    def __init__(self, core: Core, template: str, read: Read) -> None:
        self._core, self._template, self._read = core, template, read

    async def on_get(self, request: Request, response: Response, **fields: str) -> None:
        core = self._core
        try:
            asked = convert(parse_form(request.query_string), _Older)
            await core.freshness.before_read()
            span = Paging(max_id=asked.max_id).span()
            values = await self._read(Scene(core, ANONYMOUS), span, **fields)
        except Refusal as refusal:
            response.status = refusal.status
            template = "missing.html" if isinstance(refusal, NotFound) else "problem.html"
            render(core, response, template, message=str(refusal))
        else:
            render(core, response, self._template, is_first=asked.max_id is None, **values)

    on_head = on_get


async def front(scene: Scene, span: Span) -> Values:
    return await _paged(scene, await read_feed(scene, *timelines.public(), span))


async def account(scene: Scene, span: Span, name: str) -> Values:
    found = await account_named(scene.core, name)
    page = await account_timeline(scene, found.id, span, Choice())
    pins = await account_timeline(scene, found.id, Span(span.limit), Choice(pinned=True))
    return await _paged(scene, page) | {
        "account": msgspec.json.decode(found.json),
        "pinned": await _statuses(scene, pins.items),
    }


async def thread(scene: Scene, span: Span, name: str, id: str) -> Values:
    author = await account_named(scene.core, name)
    post = await scene.one(parse_id(id) or 0)
    if post.account_id != author.id:
        raise NotFound
    post = await scene.original(post.id)
    above, below = await thread_around(scene, post)
    statuses = await _statuses(scene, [*above, post, *below])
    return {"statuses": statuses, "focus": statuses[len(above)]}


async def hashtag(scene: Scene, span: Span, name: str) -> Values:
    if not is_tag(name):
        raise NotFound
    page = await read_feed(scene, *timelines.tagged((name,)), span)
    return await _paged(scene, page) | {"tag": name}


async def _paged(scene: Scene, page: Page[PostView]) -> Values:
    older = None if page.is_last or not page.cursors else page.cursors[-1]
    return {"statuses": await _statuses(scene, page.items), "older": older}


async def _statuses(scene: Scene, posts: list[PostView]) -> list[Values]:
    return msgspec.json.decode(await statuses_json(scene, posts), type=list[Values])


PAGES: dict[str, tuple[str, Read]] = {
    "/": ("front.html", front),
    "/@{name}": ("account.html", account),
    "/@{name}/{id}": ("thread.html", thread),
    "/tags/{name}": ("tag.html", hashtag),
}
