"""Home, list, public, hashtag and account timelines."""

from typing import Annotated

from msgspec import Meta

from chirrup.api.call import Call
from chirrup.api.paging import Paging, posts_page
from chirrup.api.ranked import ranked_page
from chirrup.api.routing import Access, route
from chirrup.model.entities.statuses import Status
from chirrup.reads import timelines
from chirrup.reads.account_posts import Choice, account_timeline
from chirrup.reads.feeds import read_feed
from chirrup.reads.lists import feed_lists

Tags = Annotated[tuple[str, ...], Meta(max_length=20)]


class PublicPaging(Paging, frozen=True):
    remote: bool = False  # there is no federation, so nothing is remote
    only_media: bool = False


class TagPaging(PublicPaging, frozen=True):
    any: Tags = ()
    all: Tags = ()
    none: Tags = ()


class AccountPaging(Paging, frozen=True):
    exclude_replies: bool = False
    exclude_reblogs: bool = False
    only_media: bool = False
    tagged: str | None = None
    pinned: bool = False


@route("GET", "/api/v1/timelines/home", "read:statuses", returns=list[Status])
async def home(call: Call, params: Paging) -> bytes:
    scene = call.scene()
    return await posts_page(call, scene, await timelines.home_timeline(scene, params.span()))


@route("GET", "/api/v1/timelines/list/{id}", "read:lists", returns=list[Status])
async def list_timeline(call: Call, params: Paging, id: int) -> bytes:
    if feed := feed_lists(call.core).get(id):
        return await ranked_page(call, feed[0], params)
    return await _page(call, await timelines.of_list(call.core, call.viewer, id), params)


@route("GET", "/api/v1/timelines/public", "read:statuses", Access.ANYONE, list[Status])
async def public(call: Call, params: PublicPaging) -> bytes:
    if params.remote:
        return b"[]"
    return await _page(call, timelines.public(only_media=params.only_media), params)


@route("GET", "/api/v1/timelines/tag/{name}", "read:statuses", Access.ANYONE, list[Status])
async def hashtag(call: Call, params: TagPaging, name: str) -> bytes:
    if params.remote:
        return b"[]"
    any_of = (name, *params.any)
    timeline = timelines.tagged(any_of, params.all, params.none, only_media=params.only_media)
    return await _page(call, timeline, params)


@route("GET", "/api/v1/accounts/{id}/statuses", "read:statuses", Access.ANYONE, list[Status])
async def account_statuses(call: Call, params: AccountPaging, id: int) -> bytes:
    scene = call.scene()
    choice = Choice(
        params.exclude_replies,
        params.exclude_reblogs,
        params.only_media,
        params.tagged or None,
        params.pinned,
    )
    return await posts_page(call, scene, await account_timeline(scene, id, params.span(), choice))


async def _page(call: Call, timeline: timelines.Timeline, params: Paging) -> bytes:
    scene = call.scene()
    return await posts_page(call, scene, await read_feed(scene, *timeline, params.span()))
