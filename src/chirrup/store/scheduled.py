"""Posts that wait for their time."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model.drafts import ScheduledPost
from chirrup.model.paging import Span
from chirrup.store.table import Table, bounds, in_span

SCHEDULED = Table("scheduled_posts", ScheduledPost, as_json=("draft",))


async def get(db: Reader, account_id: int, id: int) -> ScheduledPost | None:
    sql = f"{SCHEDULED.select} WHERE account_id = $1 AND id = $2"
    return SCHEDULED.read_one(await db.fetch(sql, account_id, id))


async def of_account(db: Reader, account_id: int, span: Span) -> list[ScheduledPost]:
    sql = f"{SCHEDULED.select} WHERE account_id = $4 AND {in_span('id', span)}"
    return SCHEDULED.read(await db.fetch(sql, *bounds(span), account_id))


async def count(db: Reader, account_id: int) -> int:
    sql = "SELECT COUNT(*) FROM scheduled_posts WHERE account_id = $1"
    [found] = await db.column(sql, account_id)
    return int(found)


async def due(db: Reader, now: int, limit: int) -> list[ScheduledPost]:
    sql = f"{SCHEDULED.select} WHERE problem IS NULL AND due_at <= $1 ORDER BY due_at, id LIMIT $2"
    return SCHEDULED.read(await db.fetch(sql, now, limit))


async def take(tx: Transaction, scheduled: ScheduledPost) -> bool:
    """False if it has since been posted, cancelled or moved."""
    sql = "DELETE FROM scheduled_posts WHERE id = $1 AND due_at = $2"
    return bool(await tx.execute(sql, scheduled.id, scheduled.due_at))
