"""An account as its owner sees it."""

import msgspec

from chirrup.core import Core
from chirrup.model.accounts import Role
from chirrup.model.entities import accounts as entities
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES
from chirrup.reads.accounts import ROLE_NAMES, active_account
from chirrup.store import relations

_ADMINISTRATOR_PERMISSION = "1"  # Mastodon's flag that implies all the others


async def own_account(core: Core, account_id: int) -> entities.CredentialAccount:
    account = await active_account(core, account_id)
    public = msgspec.json.decode(account.json, type=entities.Account)
    return entities.CredentialAccount(
        **msgspec.structs.asdict(public),
        source=entities.Source(
            privacy=VISIBILITY_NAMES[account.default_visibility],
            sensitive=account.default_sensitive,
            language=account.default_language or "",
            note=account.note,
            fields=[entities.Field(name, value) for name, value in account.fields],
            follow_requests_count=await relations.count_requests_to(core.db, account_id),
            hide_collections=account.hide_collections,
            discoverable=account.discoverable,
            indexable=account.indexable,
            quote_policy=AUDIENCE_NAMES[account.default_quote_policy],
        ),
        role=entities.Role(
            id=str(account.role),
            name=ROLE_NAMES[account.role],
            permissions=_ADMINISTRATOR_PERMISSION if account.role == Role.ADMIN else "0",
            highlighted=account.role != Role.MEMBER,
        ),
    )
