"""Lists of accounts, each with how the reader stands to it."""

from collections.abc import Sequence
from typing import NamedTuple

from chirrup.model.accounts import AccountView
from chirrup.model.entities.accounts import Relationship
from chirrup.model.errors import Invalid, NotFound
from chirrup.reads.accounts import account_named
from chirrup.reads.relations import relationships
from chirrup.web.templating import Entity, entity
from chirrup.web.visit import Visit


class Row(NamedTuple):
    account: Entity
    relation: Relationship | None  # none for a visitor, or with oneself


async def rows_of(visit: Visit, accounts: Sequence[AccountView]) -> list[Row]:
    own_id = visit.viewer.id
    ids = [account.id for account in accounts if account.id != own_id]
    found = await relationships(visit.core, own_id, ids) if own_id and ids else []
    relations = {int(each.id): each for each in found}
    return [Row(entity(account), relations.get(account.id)) for account in accounts]


async def typed_account(visit: Visit, name: str) -> AccountView:
    """The one that a form names."""
    try:
        return await account_named(visit.core, name)
    except NotFound:
        raise Invalid(f"Nobody here is called @{name.strip().lstrip('@')[:60]}") from None
