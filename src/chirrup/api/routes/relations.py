"""How accounts stand with each other: follows, requests, blocks, mutes, notes, endorsements."""

from typing import Annotated

import msgspec
from msgspec import Meta

from chirrup.actions import follows
from chirrup.actions import relations as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, accounts_page, link_pages
from chirrup.api.params import Language, Params, Seconds
from chirrup.api.routes.accounts import AccountIds
from chirrup.api.routing import Access, route
from chirrup.model import clock
from chirrup.model.entities.accounts import Account, Empty, MutedAccount, Relationship
from chirrup.reads import relations as reads
from chirrup.reads.accounts import active_account


class FollowOptions(Params, frozen=True):
    reblogs: bool | None = None
    notify: bool | None = None
    languages: Annotated[tuple[Language, ...], Meta(max_length=200)] | None = None


class MuteOptions(Params, frozen=True):
    notifications: bool = True
    duration: Seconds = 0


class RelationshipQuery(AccountIds, frozen=True):
    with_suspended: bool = False


class Note(Params, frozen=True):
    comment: str = ""


async def relationship_with(call: Call, id: int) -> Relationship:
    return await reads.relationship(call.core, call.viewer.id, id)


@route("GET", "/api/v1/accounts/relationships", "read:follows")
async def relationships(call: Call, params: RelationshipQuery) -> list[Relationship]:
    return await reads.relationships(
        call.core, call.viewer.id, params.id, with_inactive=params.with_suspended
    )


@route("POST", "/api/v1/accounts/{id}/follow", "write:follows")
async def follow(call: Call, params: FollowOptions, id: int) -> Relationship:
    await follows.follow(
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
    await follows.unfollow(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/remove_from_followers", "write:follows")
async def remove_follower(call: Call, id: int) -> Relationship:
    await follows.remove_follower(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("GET", "/api/v1/follow_requests", "read:follows", returns=list[Account])
async def follow_requests(call: Call, params: Paging) -> bytes:
    return accounts_page(call, await reads.askers(call.core, call.viewer, params.span(40)))


@route("POST", "/api/v1/follow_requests/{id}/authorize", "write:follows")
async def authorize_follow(call: Call, id: int) -> Relationship:
    await follows.accept(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("POST", "/api/v1/follow_requests/{id}/reject", "write:follows")
async def reject_follow(call: Call, id: int) -> Relationship:
    await follows.reject(call.core, call.viewer.id, id)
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
    page = await reads.blocked(call.core, call.viewer, params.span(40))
    return accounts_page(call, page)


@route("GET", "/api/v1/mutes", "read:mutes", returns=list[MutedAccount])
async def mutes(call: Call, params: Paging) -> bytes:
    page = await reads.muted(call.core, call.viewer, params.span(40))
    link_pages(call, page)
    entries = []
    for account in page.items:
        end = call.viewer.muted_until.get(account.id)
        ending = msgspec.json.encode({"mute_expires_at": clock.iso(end) if end else None})
        entries.append(b"%b,%b" % (account.json[:-1], ending[1:]))
    return b"[%b]" % b",".join(entries)


@route("POST", "/api/v1/accounts/{id}/note", "write:accounts")
async def set_note(call: Call, params: Note, id: int) -> Relationship:
    await actions.set_note(call.core, call.viewer.id, id, params.comment)
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/endorse", "write:accounts")
@route("POST", "/api/v1/accounts/{id}/pin", "write:accounts")
async def endorse(call: Call, id: int) -> Relationship:
    await actions.endorse(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("POST", "/api/v1/accounts/{id}/unendorse", "write:accounts")
@route("POST", "/api/v1/accounts/{id}/unpin", "write:accounts")
async def unendorse(call: Call, id: int) -> Relationship:
    await actions.unendorse(call.core, call.viewer.id, id)
    return await relationship_with(call, id)


@route("GET", "/api/v1/accounts/{id}/endorsements", "read:accounts", Access.ANYONE, list[Account])
async def endorsements(call: Call, params: Paging, id: int) -> bytes:
    return accounts_page(call, await reads.endorsed(call.core, call.viewer, id, params.span(40)))


@route("GET", "/api/v1/endorsements", "read:accounts", returns=list[Account])
async def own_endorsements(call: Call, params: Paging) -> bytes:
    return await endorsements(call, params, call.viewer.id)


@route("GET", "/api/v1/domain_blocks", "read:blocks")
async def domain_blocks(call: Call) -> list[str]:
    """Always empty: the server does not federate, so there is no other domain to block."""
    return []


@route("GET", "/api/v1/accounts/{id}/identity_proofs", "read:accounts")
async def identity_proofs(call: Call, id: int) -> list[Empty]:
    """Always empty: older apps still ask for these."""
    await active_account(call.core, id)
    return []
