"""Lists and their members."""

from typing import Annotated

from msgspec import Meta

from chirrup.actions import lists as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, accounts_page
from chirrup.api.params import Id, Params
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Account, Empty
from chirrup.model.entities.lists import List
from chirrup.model.errors import Invalid
from chirrup.model.lists import AccountList, RepliesPolicy
from chirrup.model.paging import Span
from chirrup.reads import lists as reads
from chirrup.reads.accounts import accounts_json


class NewList(Params, frozen=True):
    title: str
    replies_policy: RepliesPolicy = "list"
    exclusive: bool = False


class ListChanges(Params, frozen=True):
    title: str | None = None
    replies_policy: RepliesPolicy | None = None
    exclusive: bool | None = None


class Members(Params, frozen=True):
    account_ids: Annotated[tuple[Id, ...], Meta(max_length=1000)]


class MemberPaging(Paging, frozen=True):
    limit: Annotated[int, Meta(ge=0, description="0 gives every member.")] | None = None


@route("GET", "/api/v1/lists", "read:lists")
async def own_lists(call: Call) -> list[List]:
    return [_entity(each) for each in await reads.own_lists(call.core, call.viewer.id)]


@route("GET", "/api/v1/accounts/{id}/lists", "read:lists")
async def lists_holding(call: Call, id: int) -> list[List]:
    return [_entity(each) for each in await reads.lists_holding(call.core, call.viewer.id, id)]


@route("POST", "/api/v1/lists", "write:lists")
async def create_list(call: Call, params: NewList) -> List:
    created = await actions.create_list(
        call.core,
        call.viewer.id,
        params.title,
        params.replies_policy,
        is_exclusive=params.exclusive,
    )
    return _entity(created)


@route("GET", "/api/v1/lists/{id}", "read:lists")
async def get_list(call: Call, id: int) -> List:
    return _entity(await reads.own_list(call.core, call.viewer.id, id))


@route("PUT", "/api/v1/lists/{id}", "write:lists")
async def update_list(call: Call, params: ListChanges, id: int) -> List:
    updated = await actions.update_list(
        call.core,
        call.viewer.id,
        _changeable(call, id),
        title=params.title,
        replies_policy=params.replies_policy,
        is_exclusive=params.exclusive,
    )
    return _entity(updated)


@route("DELETE", "/api/v1/lists/{id}", "write:lists")
async def delete_list(call: Call, id: int) -> Empty:
    await actions.delete_list(call.core, call.viewer.id, _changeable(call, id))
    return {}


@route("GET", "/api/v1/lists/{id}/accounts", "read:lists", returns=list[Account])
async def list_members(call: Call, params: MemberPaging, id: int) -> bytes:
    view = await reads.own_list(call.core, call.viewer.id, id)
    if params.limit == 0:
        everyone = await reads.members(call.core, view, Span(len(view.members) + 1))
        return accounts_json(everyone.items)
    return accounts_page(call, await reads.members(call.core, view, params.span(40)))


@route("POST", "/api/v1/lists/{id}/accounts", "write:lists")
async def add_list_members(call: Call, params: Members, id: int) -> Empty:
    await actions.add_members(call.core, call.viewer.id, _changeable(call, id), params.account_ids)
    return {}


@route("DELETE", "/api/v1/lists/{id}/accounts", "write:lists")
async def remove_list_members(call: Call, params: Members, id: int) -> Empty:
    await actions.remove_members(
        call.core, call.viewer.id, _changeable(call, id), params.account_ids
    )
    return {}


def _changeable(call: Call, id: int) -> int:
    if feed := reads.feed_lists(call.core).get(id):
        raise Invalid(f"“{feed[1]}” is a ranked feed of everyone you follow, and cannot be changed")
    return id


def _entity(found: AccountList) -> List:
    return List(str(found.id), found.title, found.replies_policy, found.is_exclusive)
