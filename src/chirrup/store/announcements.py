"""Announcements, and who dismissed or reacted to them."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.announcements import Announcement
from chirrup.store.table import Table

ANNOUNCEMENTS = Table("announcements", Announcement, as_json=("mentions",))


async def current(db: Reader, now: int) -> list[Announcement]:
    sql = f"{ANNOUNCEMENTS.select} WHERE ends_at IS NULL OR ends_at > $1 ORDER BY id"
    return ANNOUNCEMENTS.read(await db.fetch(sql, now))


async def delete(tx: Transaction, id: int) -> str | None:
    """Returns its text."""
    for table in ("announcement_dismissals", "announcement_reactions"):
        await tx.execute(f"DELETE FROM {table} WHERE announcement_id = $1", id)
    texts = await tx.column("DELETE FROM announcements WHERE id = $1 RETURNING text", id)
    return next(iter(texts), None)


async def dismiss(tx: Transaction, account_id: int, id: int) -> None:
    sql = "INSERT INTO announcement_dismissals (account_id, announcement_id) VALUES ($1, $2)"
    await tx.execute(f"{sql} ON CONFLICT DO NOTHING", account_id, id)


async def dismissed_by(db: Reader, account_id: int) -> list[int]:
    sql = "SELECT announcement_id FROM announcement_dismissals WHERE account_id = $1"
    return await db.column(sql, account_id)


async def add_reaction(tx: Transaction, account_id: int, id: int, name: str) -> None:
    await tx.execute(
        """INSERT INTO announcement_reactions (account_id, announcement_id, name, id)
        VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING""",
        account_id,
        id,
        name,
        tx.new_id(),
    )


async def delete_reaction(tx: Transaction, account_id: int, id: int, name: str) -> None:
    await tx.execute(
        """DELETE FROM announcement_reactions
        WHERE account_id = $1 AND announcement_id = $2 AND name = $3""",
        account_id,
        id,
        name,
    )


async def delete_reactions_named(tx: Transaction, name: str) -> None:
    await tx.execute(
        """DELETE FROM announcement_reactions
        WHERE announcement_id IN (SELECT id FROM announcements) AND name = $1""",
        name,
    )


async def reactions_by(db: Reader, account_id: int) -> list[tuple[int, str]]:
    sql = "SELECT announcement_id, name FROM announcement_reactions WHERE account_id = $1"
    return await db.fetch(sql, account_id)


async def reaction_counts(db: Reader, ids: Sequence[int]) -> list[tuple[int, str, int]]:
    """The announcement, name and count of each kind of reaction, in order of first use."""
    return await db.fetch(
        """SELECT announcement_id, name, COUNT(*) FROM announcement_reactions
        WHERE announcement_id = ANY($1) GROUP BY announcement_id, name ORDER BY MIN(id)""",
        ids,
    )
