"""Favourites, boosts, bookmarks, pins and thread mutes."""

from chirrup.actions import marks
from chirrup.api.call import Call
from chirrup.api.paging import Paging, accounts_page, posts_page
from chirrup.api.params import Params
from chirrup.api.routes.statuses import current_status
from chirrup.api.routing import Access, route
from chirrup.model.entities.accounts import Account
from chirrup.model.entities.statuses import Status
from chirrup.model.posts import Mark, Visibility, VisibilityName
from chirrup.reads.marked import marked_by, own_marked_posts


class NewBoost(Params, frozen=True):
    visibility: VisibilityName | None = None


def _serve_mark(verb: str, mark: Mark, scope: str) -> None:
    async def add(call: Call, id: int) -> bytes:
        post = await call.scene().original(id)
        await marks.mark_post(call.core, call.viewer, post, mark)
        return await current_status(await call.refreshed() if mark is Mark.MUTE else call, post.id)

    async def remove(call: Call, id: int) -> bytes:
        try:
            post = await call.scene().original(id)
        finally:
            await marks.unmark_post(call.core, call.viewer, id, mark)  # even if it is hidden now
        return await current_status(await call.refreshed() if mark is Mark.MUTE else call, post.id)

    if mark is not Mark.BOOST:
        route("POST", f"/api/v1/statuses/{{id}}/{verb}", scope, returns=Status)(add)
    route("POST", f"/api/v1/statuses/{{id}}/un{verb}", scope, returns=Status)(remove)


_serve_mark("reblog", Mark.BOOST, "write:statuses")
_serve_mark("favourite", Mark.LIKE, "write:favourites")
_serve_mark("bookmark", Mark.BOOKMARK, "write:bookmarks")
_serve_mark("pin", Mark.PIN, "write:accounts")
_serve_mark("mute", Mark.MUTE, "write:mutes")


@route("POST", "/api/v1/statuses/{id}/reblog", "write:statuses", returns=Status)
async def reblog(call: Call, params: NewBoost, id: int) -> bytes:
    post = await call.scene().original(id)
    visibility = Visibility[params.visibility.upper()] if params.visibility else None
    return await current_status(call, await marks.boost(call.core, call.viewer, post, visibility))


@route("GET", "/api/v1/statuses/{id}/favourited_by", "read:accounts", Access.ANYONE, list[Account])
async def favourited_by(call: Call, params: Paging, id: int) -> bytes:
    return accounts_page(call, await marked_by(call.scene(), id, Mark.LIKE, params.span(40)))


@route("GET", "/api/v1/statuses/{id}/reblogged_by", "read:accounts", Access.ANYONE, list[Account])
async def reblogged_by(call: Call, params: Paging, id: int) -> bytes:
    return accounts_page(call, await marked_by(call.scene(), id, Mark.BOOST, params.span(40)))


@route("GET", "/api/v1/favourites", "read:favourites", returns=list[Status])
async def favourites(call: Call, params: Paging) -> bytes:
    scene = call.scene()
    return await posts_page(call, scene, await own_marked_posts(scene, Mark.LIKE, params.span()))


@route("GET", "/api/v1/bookmarks", "read:bookmarks", returns=list[Status])
async def bookmarks(call: Call, params: Paging) -> bytes:
    scene = call.scene()
    page = await own_marked_posts(scene, Mark.BOOKMARK, params.span())
    return await posts_page(call, scene, page)
