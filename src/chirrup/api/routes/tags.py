"""Hashtags: looking one up, following it, and featuring it on one's profile."""

from chirrup.actions.tags import choose_tag, drop_tag
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Params
from chirrup.api.routing import Access, route
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.tags import FeaturedTag, Tag
from chirrup.model.errors import NotFound
from chirrup.model.tags import TagUse
from chirrup.model.text import tag_key
from chirrup.reads import tags as reads


class NewFeaturedTag(Params, frozen=True):
    name: str


@route("GET", "/api/v1/tags/{name}", None, Access.ANYONE)
async def get_tag(call: Call, name: str) -> Tag:
    return await reads.tag_named(call.core, call.viewer, name)


@route("POST", "/api/v1/tags/{name}/follow", "write:follows")
async def follow_tag(call: Call, name: str) -> Tag:
    await choose_tag(call.core, call.viewer.id, TagUse.FOLLOW, name)
    return await get_tag(await call.refreshed(), name)


@route("POST", "/api/v1/tags/{name}/unfollow", "write:follows")
async def unfollow_tag(call: Call, name: str) -> Tag:
    await drop_tag(call.core, call.viewer.id, TagUse.FOLLOW, name)
    return await get_tag(await call.refreshed(), name)


@route("GET", "/api/v1/followed_tags", "read:follows")
async def followed_tags(call: Call, params: Paging) -> list[Tag]:
    page = await reads.followed_tags(call.core, call.viewer, params.span(100))
    link_pages(call, page)
    return page.items


@route("POST", "/api/v1/tags/{name}/feature", "write:accounts")
async def feature_tag(call: Call, name: str) -> Tag:
    await choose_tag(call.core, call.viewer.id, TagUse.FEATURE, name)
    return await get_tag(call, name)


@route("POST", "/api/v1/tags/{name}/unfeature", "write:accounts")
async def unfeature_tag(call: Call, name: str) -> Tag:
    await drop_tag(call.core, call.viewer.id, TagUse.FEATURE, name)
    return await get_tag(call, name)


@route("GET", "/api/v1/featured_tags", "read:accounts")
async def own_featured_tags(call: Call) -> list[FeaturedTag]:
    return await reads.featured_tags(call.core, call.viewer, call.viewer.id)


@route("GET", "/api/v1/accounts/{id}/featured_tags", "read:accounts", Access.ANYONE)
async def featured_tags(call: Call, id: int) -> list[FeaturedTag]:
    return await reads.featured_tags(call.core, call.viewer, id)


@route("POST", "/api/v1/featured_tags", "write:accounts")
async def create_featured_tag(call: Call, params: NewFeaturedTag) -> FeaturedTag:
    key = await choose_tag(call.core, call.viewer.id, TagUse.FEATURE, params.name)
    for featured in await own_featured_tags(call):
        if tag_key(featured.name) == key:
            return featured
    raise NotFound


@route("DELETE", "/api/v1/featured_tags/{id}", "write:accounts")
async def delete_featured_tag(call: Call, id: int) -> Empty:
    for chosen in await reads.chosen_to_feature(call.core, call.viewer.id):
        if chosen.id == id:
            await drop_tag(call.core, call.viewer.id, TagUse.FEATURE, chosen.name)
            return {}
    raise NotFound


@route("GET", "/api/v1/featured_tags/suggestions", "read:accounts")
async def featured_tag_suggestions(call: Call) -> list[Tag]:
    return await reads.tags_to_feature(call.core, call.viewer)
