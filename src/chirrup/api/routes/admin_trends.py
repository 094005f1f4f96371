"""Moderators' view of the trends. To reject one hides it, and to approve it restores it."""

from msgspec.structs import asdict

from chirrup.actions.trends import set_hidden
from chirrup.api.call import Call
from chirrup.api.routes.discovery import Offset
from chirrup.api.routes.trends import page_of
from chirrup.api.routing import route
from chirrup.model.accounts import Role
from chirrup.model.entities.trends import AdminTag, AdminTrendsLink, AdminTrendsStatus
from chirrup.model.errors import Forbidden, NotFound
from chirrup.model.posts import Visibility
from chirrup.model.trends import Trend, TrendKind
from chirrup.reads import trends as reads
from chirrup.reads.presenter import each_status_json, status_json
from chirrup.reads.tags import tag_named

_PATH = "/api/v1/admin/trends"


@route("GET", f"{_PATH}/tags", "admin:read")
async def admin_trending_tags(call: Call, params: Offset) -> list[AdminTag]:
    trends = await _page(call, params, TrendKind.TAG)
    tags = await reads.tags_of(call.core, call.viewer, trends)
    return [
        AdminTag(**asdict(tag), trendable=not trend.is_hidden)
        for tag, trend in zip(tags, trends, strict=True)
    ]


@route("GET", f"{_PATH}/links", "admin:read")
async def admin_trending_links(call: Call, params: Offset) -> list[AdminTrendsLink]:
    return await _links(call, await _page(call, params, TrendKind.LINK))


@route("GET", f"{_PATH}/statuses", "admin:read", returns=list[AdminTrendsStatus])
async def admin_trending_statuses(call: Call, params: Offset) -> bytes:
    _check_role(call)
    scene = call.scene()
    trends = {int(each.subject): each for each in await reads.board(call.core, TrendKind.POST)}
    posts = page_of(call, params, TrendKind.POST, await scene.visible(list(trends)), whole=True)
    return b"[%b]" % b",".join(
        _reviewed(status, is_hidden=trends[post.id].is_hidden)
        for post, status in zip(posts, await each_status_json(scene, posts), strict=True)
    )


@route("POST", f"{_PATH}/tags/{{id}}/approve", "admin:write")
async def approve_trending_tag(call: Call, id: str) -> AdminTag:
    return await _review_tag(call, id, is_hidden=False)


@route("POST", f"{_PATH}/tags/{{id}}/reject", "admin:write")
async def reject_trending_tag(call: Call, id: str) -> AdminTag:
    return await _review_tag(call, id, is_hidden=True)


@route("POST", f"{_PATH}/links/{{id}}/approve", "admin:write")
async def approve_trending_link(call: Call, id: int) -> AdminTrendsLink:
    return await _review_link(call, id, is_hidden=False)


@route("POST", f"{_PATH}/links/{{id}}/reject", "admin:write")
async def reject_trending_link(call: Call, id: int) -> AdminTrendsLink:
    return await _review_link(call, id, is_hidden=True)


@route("POST", f"{_PATH}/statuses/{{id}}/approve", "admin:write", returns=AdminTrendsStatus)
async def approve_trending_status(call: Call, id: int) -> bytes:
    return await _review_status(call, id, is_hidden=False)


@route("POST", f"{_PATH}/statuses/{{id}}/reject", "admin:write", returns=AdminTrendsStatus)
async def reject_trending_status(call: Call, id: int) -> bytes:
    return await _review_status(call, id, is_hidden=True)


def _check_role(call: Call) -> None:
    if call.viewer.role < Role.MODERATOR:
        raise Forbidden("Only moderators and admins can review trends")


async def _page(call: Call, params: Offset, kind: TrendKind) -> list[Trend]:
    _check_role(call)
    return page_of(call, params, kind, await reads.board(call.core, kind), whole=True)


async def _links(call: Call, trends: list[Trend]) -> list[AdminTrendsLink]:
    return [
        AdminTrendsLink(**asdict(link), id=str(trend.subject), trendable=not trend.is_hidden)
        for link, trend in zip(await reads.links_of(call.core, trends), trends, strict=True)
    ]


async def _review_tag(call: Call, name: str, *, is_hidden: bool) -> AdminTag:
    _check_role(call)
    tag = await tag_named(call.core, call.viewer, name)
    await set_hidden(call.core, TrendKind.TAG, tag.id, is_hidden=is_hidden, staff_id=call.viewer.id)
    return AdminTag(**asdict(tag), trendable=not is_hidden)


async def _review_link(call: Call, id: int, *, is_hidden: bool) -> AdminTrendsLink:
    _check_role(call)
    if not (url := (await reads.addresses_of(call.core, [id])).get(id)):
        raise NotFound
    await set_hidden(call.core, TrendKind.LINK, id, is_hidden=is_hidden, staff_id=call.viewer.id)
    [link] = await _links(call, [Trend(id, 0, 0, url, is_hidden)])
    return link


async def _review_status(call: Call, id: int, *, is_hidden: bool) -> bytes:
    _check_role(call)
    scene = call.scene()
    post = await scene.original(id)
    if post.visibility != Visibility.PUBLIC:
        raise NotFound
    await set_hidden(
        call.core, TrendKind.POST, post.id, is_hidden=is_hidden, staff_id=call.viewer.id
    )
    return _reviewed(await status_json(scene, post), is_hidden=is_hidden)


def _reviewed(status: bytes, *, is_hidden: bool) -> bytes:
    trendable = b"false" if is_hidden else b"true"
    return b'%b,"requires_review":false,"trendable":%b}' % (status[:-1], trendable)
