"""Strikes and their appeals."""

from collections.abc import Sequence

from chirrup.backends.database import Reader
from chirrup.model.accounts import Role
from chirrup.model.moderation.strikes import Appeal, Strike
from chirrup.model.paging import Span
from chirrup.store.moderation.conditions import Conditions, overseen
from chirrup.store.table import Table

STRIKES = Table("strikes", Strike)


async def by_ids(db: Reader, ids: Sequence[int]) -> list[Strike]:
    return STRIKES.read(await db.fetch(f"{STRIKES.select} WHERE id = ANY($1)", ids))


async def against(db: Reader, account_id: int, span: Span) -> list[Strike]:
    where = Conditions(span)
    where.equal(account_id=account_id)
    return STRIKES.read(await where.fetch(db, STRIKES.select))


async def appealed(db: Reader, state: Appeal, span: Span, highest: Role) -> list[Strike]:
    where = Conditions(span)
    where.add(f"appeal > 0 AND appeal = {state} AND {overseen('strikes', highest)}")
    return STRIKES.read(await where.fetch(db, STRIKES.select))


async def standing_counts(db: Reader, account_ids: Sequence[int]) -> dict[int, int]:
    sql = "SELECT account_id, COUNT(*) FROM strikes WHERE account_id = ANY($1)"
    return dict(await db.fetch(f"{sql} AND undone_at IS NULL GROUP BY 1", account_ids))


async def is_superseded(db: Reader, strike: Strike) -> bool:
    """Whether the same was done to the account again since, and still stands."""
    sql = """SELECT 1 FROM strikes
    WHERE account_id = $1 AND id > $2 AND action = $3 AND undone_at IS NULL LIMIT 1"""
    return bool(await db.column(sql, strike.account_id, strike.id, strike.action))
