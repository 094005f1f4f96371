"""Rows that would otherwise pile up for ever."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction


async def account_ids_after(db: Reader, id: int, limit: int) -> list[int]:
    return await db.column("SELECT id FROM accounts WHERE id > $1 ORDER BY id LIMIT $2", id, limit)


async def notifications_past(
    db: Reader, account_ids: Sequence[int], below: int, kept: int
) -> list[tuple[int, int]]:
    """Each account with some below that id and more than `kept`, and its newest beyond those."""
    rows = await db.fetch(
        """SELECT a.id, (
            SELECT id FROM notifications WHERE account_id = a.id ORDER BY id DESC LIMIT 1 OFFSET $3)
        FROM accounts AS a WHERE a.id = ANY($1)
        AND EXISTS (SELECT 1 FROM notifications WHERE account_id = a.id AND id < $2)""",
        account_ids,
        below,
        kept,
    )
    return [(account_id, id) for account_id, id in rows if id]


async def delete_notifications(account_id: int, tx: Transaction, below: int, limit: int) -> int:
    return await tx.execute(
        """DELETE FROM notifications WHERE account_id = $1 AND id IN (
            SELECT id FROM notifications WHERE account_id = $1 AND id < $2 ORDER BY id LIMIT $3)""",
        account_id,
        below,
        limit,
    )


async def note_unused_app(tx: Transaction, app_id: int) -> None:
    await tx.execute("INSERT INTO unused_apps (app_id) VALUES ($1)", app_id)


async def note_app_used(tx: Transaction, app_id: int) -> None:
    await tx.execute("DELETE FROM unused_apps WHERE app_id = $1", app_id)


async def delete_unused_apps(tx: Transaction, below: int, limit: int) -> int:
    ids = await tx.column(
        """DELETE FROM unused_apps WHERE app_id IN (
            SELECT app_id FROM unused_apps WHERE app_id < $1 ORDER BY app_id LIMIT $2)
        RETURNING app_id""",
        below,
        limit,
    )
    await tx.execute("DELETE FROM apps WHERE id = ANY($1)", ids)
    return len(ids)


async def surplus_app_tokens(db: Reader, kept: int, limit: int) -> list[str]:
    """The digests of tokens that belong to no account, beyond each app's newest."""
    return await db.column(
        """SELECT digest FROM (
            SELECT digest, ROW_NUMBER() OVER (PARTITION BY app_id ORDER BY id DESC) AS place
            FROM tokens WHERE account_id IS NULL) AS placed
        WHERE place > $1 LIMIT $2""",
        kept,
        limit,
    )


async def delete_failures(tx: Transaction, below: int) -> int:
    return await tx.execute("DELETE FROM failed_events WHERE event_id < $1", below)
