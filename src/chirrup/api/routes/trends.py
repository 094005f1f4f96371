"""Trending hashtags, posts and links."""

from typing import Annotated, TypeVar

from msgspec import Meta

from chirrup.api.call import Call
from chirrup.api.paging import Paging, posts_page
from chirrup.api.routes.discovery import Offset
from chirrup.api.routing import Access, route
from chirrup.model.entities.statuses import Status
from chirrup.model.entities.tags import Tag
from chirrup.model.entities.trends import TrendsLink
from chirrup.model.errors import Invalid
from chirrup.model.shared_links import link_id
from chirrup.model.trends import Trend, TrendKind
from chirrup.reads import trends as reads
from chirrup.reads.presenter import statuses_json

T = TypeVar("T")


class LinkPaging(Paging, frozen=True, kw_only=True):
    url: Annotated[str, Meta(max_length=4096)]


@route("GET", "/api/v1/trends/tags", None, Access.ANYONE)
async def trending_tags(call: Call, params: Offset) -> list[Tag]:
    return await reads.tags_of(call.core, call.viewer, await _top(call, params, TrendKind.TAG))


@route("GET", "/api/v1/trends", None, Access.ANYONE)
async def trends(call: Call, params: Offset) -> list[Tag]:
    """The older name of `/api/v1/trends/tags`."""
    return await trending_tags(call, params)


@route("GET", "/api/v1/trends/links", None, Access.ANYONE)
async def trending_links(call: Call, params: Offset) -> list[TrendsLink]:
    return await reads.links_of(call.core, await _top(call, params, TrendKind.LINK))


@route("GET", "/api/v1/trends/statuses", None, Access.ANYONE, list[Status])
async def trending_statuses(call: Call, params: Offset) -> bytes:
    scene = call.scene()
    posts = await reads.posts_of(scene, await reads.shown(call.core, TrendKind.POST))
    return await statuses_json(scene, page_of(call, params, TrendKind.POST, posts))


@route("GET", "/api/v1/timelines/link", "read:statuses", Access.ANYONE, list[Status])
async def link_timeline(call: Call, params: LinkPaging) -> bytes:
    """Discoverable authors' public posts of the last 9 days with this link, trending or not."""
    if (id := link_id(params.url)) is None:
        raise Invalid("url must be an http or https address")
    scene = call.scene()
    return await posts_page(call, scene, await reads.link_timeline(scene, id, params.span()))


async def _top(call: Call, params: Offset, kind: TrendKind) -> list[Trend]:
    return page_of(call, params, kind, await reads.shown(call.core, kind))


def page_of(
    call: Call, params: Offset, kind: TrendKind, items: list[T], *, whole: bool = False
) -> list[T]:
    most = reads.SHOWN[kind]
    items = items if whole else items[:most]
    part = params.part(most // 2)
    links = []
    address = f"{call.core.settings.url}{call.request.path}?limit={part.stop - part.start}&offset="
    if part.stop < len(items):
        links.append(f'<{address}{part.stop}>; rel="next"')
    if part.start:
        links.append(f'<{address}{max(0, 2 * part.start - part.stop)}>; rel="prev"')
    if links:
        call.response.set_header("link", ", ".join(links))
    return items[part]
