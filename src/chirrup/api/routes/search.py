"""Search."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw

from chirrup.api.call import Call
from chirrup.api.paging import Cursor
from chirrup.api.params import Id
from chirrup.api.routes.discovery import Offset
from chirrup.api.routing import Access, route
from chirrup.model.entities.accounts import Account
from chirrup.model.entities.discovery import Search
from chirrup.model.errors import Unavailable
from chirrup.model.ids import MAX_ID
from chirrup.reads import search
from chirrup.reads.accounts import accounts_json
from chirrup.reads.presenter import statuses_json


class AccountQuery(Offset, frozen=True):
    q: Annotated[str, Meta(max_length=2000)]
    following: bool = False


class Query(AccountQuery, frozen=True):
    type: Literal["accounts", "hashtags", "statuses"] | None = None
    account_id: Id | None = None
    max_id: Cursor | None = None
    min_id: Cursor | None = None
    sort: Literal["recency", "relevance"] = "recency"


@route("GET", "/api/v1/accounts/search", "read:accounts", returns=list[Account])
async def search_accounts(call: Call, params: AccountQuery) -> bytes:
    """By the start of the username, or of words in the display name."""
    return await _accounts_found(call, params, params.part())


@route("GET", "/api/v2/search", "read:search", Access.ANYONE, Search)
async def search_all(call: Call, params: Query) -> bytes:
    """Statuses by their words, address or id; accounts and hashtags by how they begin."""
    part = params.part(20)
    found: dict[str, object] = {"accounts": [], "statuses": [], "hashtags": []}
    if params.type in (None, "accounts"):
        found["accounts"] = Raw(await _accounts_found(call, params, part))
    if params.type in (None, "statuses"):
        try:
            found["statuses"] = Raw(await _statuses_found(call, params, part))
        except Unavailable:
            if params.type:  # otherwise, accounts and hashtags are better than nothing
                raise
    if params.type in (None, "hashtags"):
        found["hashtags"] = await search.find_tags(call.core, call.viewer, params.q, part)
    return msgspec.json.encode(found)


async def _accounts_found(call: Call, params: AccountQuery, part: slice) -> bytes:
    found = await search.find_accounts(
        call.core, call.viewer, params.q, part, only_followed=params.following
    )
    return accounts_json(found)


async def _statuses_found(call: Call, params: Query, part: slice) -> bytes:
    scene = call.scene()
    narrowing = search.Narrowing(
        min(int(params.min_id or 0), MAX_ID),
        min(int(params.max_id or MAX_ID), MAX_ID),
        params.account_id,
        params.sort == "relevance",
    )
    return await statuses_json(scene, await search.find_posts(scene, params.q, part, narrowing))
