"""Finding accounts: suggestions and the directory."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw

from chirrup.actions.relations import dismiss_suggestion
from chirrup.api.call import Call
from chirrup.api.paging import Limit
from chirrup.api.params import Id, Params
from chirrup.api.routing import Access, route
from chirrup.model.entities.accounts import Account, Empty
from chirrup.model.entities.discovery import FamiliarFollowers, Suggestion
from chirrup.reads import directory
from chirrup.reads.accounts import accounts_json
from chirrup.reads.suggestions import who_to_follow


class Limited(Params, frozen=True, kw_only=True):
    limit: Limit | None = None

    def size(self, usual: int = 40) -> int:
        return min(self.limit or usual, 2 * usual)


class Offset(Limited, frozen=True, kw_only=True):
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0

    def part(self, usual: int = 40) -> slice:
        return slice(self.offset, self.offset + self.size(usual))


class DirectoryOptions(Offset, frozen=True):
    order: Literal["active", "new"] = "active"


class FewAccountIds(Params, frozen=True):
    id: Annotated[tuple[Id, ...], Meta(max_length=80)] = ()


@route("GET", "/api/v2/suggestions", "read:accounts", returns=list[Suggestion])
async def suggestions(call: Call, params: Limited) -> bytes:
    return msgspec.json.encode(
        [
            {"source": "global", "sources": [source], "account": Raw(account.json)}
            for account, source in await who_to_follow(call.core, call.viewer, params.size())
        ]
    )


@route("GET", "/api/v1/suggestions", "read:accounts", returns=list[Account])
async def suggested_accounts(call: Call, params: Limited) -> bytes:
    found = await who_to_follow(call.core, call.viewer, params.size())
    return accounts_json(account for account, _ in found)


@route("DELETE", "/api/v1/suggestions/{id}", "write:accounts")
async def delete_suggestion(call: Call, id: int) -> Empty:
    await dismiss_suggestion(call.core, call.viewer.id, id)
    return {}


@route(
    "GET", "/api/v1/accounts/familiar_followers", "read:follows", returns=list[FamiliarFollowers]
)
async def familiar_followers(call: Call, params: FewAccountIds) -> bytes:
    known = await directory.familiar_followers(call.core, call.viewer, params.id)
    return msgspec.json.encode(
        [{"id": str(id), "accounts": Raw(accounts_json(found))} for id, found in known.items()]
    )


@route("GET", "/api/v1/directory", None, Access.ANYONE, list[Account])
async def profile_directory(call: Call, params: DirectoryOptions) -> bytes:
    by_activity = params.order == "active"
    return accounts_json(
        await directory.directory(call.core, call.viewer, params.part(), by_activity=by_activity)
    )
