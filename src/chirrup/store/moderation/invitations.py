"""Invitations."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.accounts import Standing
from chirrup.model.moderation.invitations import Invitation
from chirrup.model.paging import Span
from chirrup.store.moderation.conditions import Conditions
from chirrup.store.table import Table

INVITATIONS = Table("invitations", Invitation)

_IS_LIVE = "(most_uses IS NULL OR uses < most_uses) AND (expires_at IS NULL OR expires_at > $2)"
# Whoever is in trouble vouches for nobody.
_IS_USABLE = f"""code = $1 AND {_IS_LIVE} AND (
    SELECT standing = {Standing.ACTIVE} AND NOT limited AND NOT disabled AND (role > 0 OR $3)
    FROM accounts WHERE id = invitations.account_id)"""


async def by_id(db: Reader, id: int) -> Invitation | None:
    return INVITATIONS.read_one(await db.fetch(f"{INVITATIONS.select} WHERE id = $1", id))


async def usable(db: Reader, code: str, members_invite: bool) -> Invitation | None:
    sql = f"{INVITATIONS.select} WHERE {_IS_USABLE}"
    return INVITATIONS.read_one(await db.fetch(sql, code, clock.now(), members_invite))


async def use(tx: Transaction, code: str, members_invite: bool) -> int | None:
    """Who made it; None if it cannot be used."""
    sql = f"UPDATE invitations SET uses = uses + 1 WHERE {_IS_USABLE} RETURNING account_id"
    return next(iter(await tx.column(sql, code, clock.now(), members_invite)), None)


async def count_live(db: Reader, account_id: int) -> int:
    sql = f"SELECT COUNT(*) FROM invitations WHERE account_id = $1 AND {_IS_LIVE}"
    [count] = await db.column(sql, account_id, clock.now())
    return int(count)


async def page(db: Reader, span: Span, account_id: int | None) -> list[Invitation]:
    where = Conditions(span)
    where.equal(account_id=account_id)
    return INVITATIONS.read(await where.fetch(db, INVITATIONS.select))
