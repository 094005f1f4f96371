"""Private notes about other accounts."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction


async def about(db: Reader, account_id: int, target_ids: Sequence[int]) -> dict[int, str]:
    sql = "SELECT target_id, note FROM private_notes WHERE account_id = $1 AND target_id = ANY($2)"
    return dict(await db.fetch(sql, account_id, target_ids))


async def put(tx: Transaction, account_id: int, target_id: int, note: str) -> None:
    await tx.execute(
        """INSERT INTO private_notes (account_id, target_id, note) VALUES ($1, $2, $3)
        ON CONFLICT (account_id, target_id) DO UPDATE SET note = excluded.note""",
        account_id,
        target_id,
        note,
    )


async def delete(tx: Transaction, account_id: int, target_id: int) -> bool:
    sql = "DELETE FROM private_notes WHERE account_id = $1 AND target_id = $2"
    return bool(await tx.execute(sql, account_id, target_id))
