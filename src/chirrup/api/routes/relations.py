"""Following, blocking and muting."""

from typing import Annotated

from msgspec import Meta

from chirrup.actions import relations as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, accounts_page
from chirrup.api.params import Language, Params, Seconds
from chirrup.api.routes.accounts import AccountIds
from chirrup.api.routing import Access, route
from chirrup.model.entities.accounts import Account, Relationship
from chirrup.model.errors import NotFound
from chirrup.model.relations import Tie
from chirrup.reads import relations as reads


class FollowOptions(Params, frozen=True):
    reblogs: bool | None = None
    notify: bool | None = None
    languages: Annotated[tuple[Language, ...], Meta(max_length=200)] | None = None


class MuteOptions(Params, frozen=True):
    notifications: bool = True
    duration: Seconds = 0


async def relationship_with(call: Call, id: int) -> Relationship:
    for relationship in await reads.relationships(call.core, call.viewer.id, [id]):
        return relationship
    raise NotFound


@route("GET", "/api/v1/accounts/relationships", "read:follows")
async def relationships(call: Call, params: AccountIds) -> list[Relationship]:
    return await reads.relationships(call.core, call.viewer.id, params.id)


@route("POST", "/api/v1/accounts/{id}/follow", "write:follows")
async def follow(call: Call, params: FollowOptions, id: int) -> Relationship:
    await actions.follow(
        call.core,
        call.viewer.id,
        id,
        show_boosts=params.reblogs,
        notify=params.notify,
        languages=params.languages,
    )
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/unfollow", "write:follows")
async def unfollow(call: Call, id: int) -> Relationship:
    await actions.unfollow(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/block", "write:blocks")
async def block(call: Call, id: int) -> Relationship:
    await actions.block(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/unblock", "write:blocks")
async def unblock(call: Call, id: int) -> Relationship:
    await actions.unblock(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/mute", "write:mutes")
async def mute(call: Call, params: MuteOptions, id: int) -> Relationship:
    await actions.mute(
        call.core, call.viewer.id, id, notifications=params.notifications, seconds=params.duration
    )
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/unmute", "write:mutes")
async def unmute(call: Call, id: int) -> Relationship:
    await actions.unmute(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("GET", "/api/v1/accounts/{id}/followers", "read:accounts", Access.ANYONE, list[Account])
async def followers(call: Call, params: Paging, id: int) -> bytes:
    page = await reads.follow_list(call.core, call.viewer, id, params.span(40), followers=True)
    return accounts_page(call, page)


@route("GET", "/api/v1/accounts/{id}/following", "read:accounts", Access.ANYONE, list[Account])
async def following(call: Call, params: Paging, id: int) -> bytes:
    page = await reads.follow_list(call.core, call.viewer, id, params.span(40), followers=False)
    return accounts_page(call, page)


@route("GET", "/api/v1/blocks", "read:blocks", returns=list[Account])
async def blocks(call: Call, params: Paging) -> bytes:
    page = await reads.own_relations(call.core, call.viewer, Tie.BLOCK, params.span(40))
    return accounts_page(call, page)


@route("GET", "/api/v1/mutes", "read:mutes", returns=list[Account])
async def mutes(call: Call, params: Paging) -> bytes:
    page = await reads.own_relations(call.core, call.viewer, Tie.MUTE, params.span(40))
    return accounts_page(call, page)
