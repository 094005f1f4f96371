"""Reports."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.accounts import Role, Standing
from chirrup.model.moderation.reports import Report
from chirrup.model.paging import Span
from chirrup.store.moderation.conditions import Conditions, overseen
from chirrup.store.table import Table

REPORTS = Table("reports", Report, as_json=("post_ids", "rule_ids"))

_OPEN = "resolved_at IS NULL"


async def by_ids(db: Reader, ids: Sequence[int]) -> list[Report]:
    return REPORTS.read(await db.fetch(f"{REPORTS.select} WHERE id = ANY($1)", ids))


async def open_against(db: Reader, account_id: int) -> list[Report]:
    sql = f"{REPORTS.select} WHERE account_id = $1 AND {_OPEN}"
    return REPORTS.read(await db.fetch(sql, account_id))


async def open_by(db: Reader, reporter_id: int) -> list[Report]:
    sql = f"{REPORTS.select} WHERE reporter_id = $1 AND {_OPEN}"
    return REPORTS.read(await db.fetch(sql, reporter_id))


async def page(
    db: Reader,
    span: Span,
    highest: Role,
    *,
    is_resolved: bool | None,
    account_id: int | None = None,
    reporter_id: int | None = None,
) -> list[Report]:
    where = Conditions(span)
    where.add(overseen("reports", highest))
    if is_resolved is not None:
        where.add(f"NOT {_OPEN}" if is_resolved else _OPEN)
    where.equal(account_id=account_id, reporter_id=reporter_id)
    return REPORTS.read(await where.fetch(db, REPORTS.select))


async def resolve(tx: Transaction, ids: Sequence[int], staff_id: int, now: int) -> None:
    await tx.execute(
        f"""UPDATE reports SET resolved_at = $3, updated_at = $3, resolved_by = $2,
            comment = CASE (SELECT standing FROM accounts WHERE id = reporter_id)
            WHEN {Standing.DELETED} THEN '' ELSE comment END
        WHERE id = ANY($1) AND {_OPEN}""",
        ids,
        staff_id,
        now,
    )


async def reopen(tx: Transaction, ids: Sequence[int], now: int) -> None:
    await tx.execute(
        """UPDATE reports SET resolved_at = NULL, resolved_by = NULL, updated_at = $2
        WHERE id = ANY($1)""",
        ids,
        now,
    )


async def drop_comments(tx: Transaction, reporter_id: int) -> None:
    """An open report keeps its own until `resolve`: someone driven away should still be heard."""
    sql = f"UPDATE reports SET comment = '' WHERE reporter_id = $1 AND NOT {_OPEN}"
    await tx.execute(sql, reporter_id)
