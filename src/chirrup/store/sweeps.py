"""Deleted posts whose marks are yet to be looked for."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction


async def add(tx: Transaction, post_ids: Sequence[int], due_at: int) -> None:
    await tx.execute_many(
        "INSERT INTO sweeps (post_id, due_at) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        [(post_id, due_at) for post_id in post_ids],
    )


async def due(db: Reader, now: int, limit: int) -> list[int]:
    sql = "SELECT post_id FROM sweeps WHERE due_at <= $1 ORDER BY due_at LIMIT $2"
    return await db.column(sql, now, limit)


async def finish(tx: Transaction, post_ids: Sequence[int]) -> None:
    await tx.execute("DELETE FROM sweeps WHERE post_id = ANY($1)", post_ids)
