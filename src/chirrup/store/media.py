"""Uploads, and what holds them."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.media import Media, Stage
from chirrup.store.table import Table

MEDIA = Table("media", Media, as_json=("rendition", "focus"))

_KEPT = f"stage <> {Stage.REMOVING}"


async def owned(db: Reader, account_id: int, ids: Sequence[int], now: int) -> dict[int, Media]:
    found = MEDIA.read(await db.fetch(f"{MEDIA.select} WHERE id = ANY($1) AND {_KEPT}", ids))
    return {
        each.id: each
        for each in found
        if each.account_id == account_id and (each.expires_at is None or each.expires_at > now)
    }


async def count_loose(db: Reader, account_id: int, lasting_past: int) -> int:
    sql = "SELECT COUNT(*) FROM media WHERE account_id = $1 AND expires_at > $2"
    [found] = await db.column(sql, account_id, lasting_past)
    return int(found)


async def with_source(db: Reader, stage: Stage, limit: int) -> list[Media]:
    """Those in this queue, oldest first, and those converted whose source is still stored."""
    sql = f"""{MEDIA.select} WHERE source IS NOT NULL
    AND stage IN ($1, {Stage.READY}, {Stage.FAILED}) ORDER BY id LIMIT $2"""
    return MEDIA.read(await db.fetch(sql, stage, limit))


async def hold(tx: Transaction, ids: Sequence[int], holder_id: int) -> int:
    """Returns how many it now holds. One that something else holds is left alone."""
    return await tx.execute(
        f"""UPDATE media SET holder_id = $2, expires_at = NULL
        WHERE id = ANY($1) AND stage = {Stage.READY} AND COALESCE(holder_id, $2) = $2""",
        ids,
        holder_id,
    )


async def release(tx: Transaction, holder_id: int, expires_at: int = 0) -> None:
    sql = "UPDATE media SET holder_id = NULL, expires_at = $2 WHERE holder_id = $1"
    await tx.execute(sql, holder_id, expires_at)


async def release_folder(tx: Transaction, holder_id: int, folder: str) -> None:
    sql = "UPDATE media SET holder_id = NULL, expires_at = 0 WHERE holder_id = $1 AND folder = $2"
    await tx.execute(sql, holder_id, folder)


async def release_all_of(tx: Transaction, account_id: int) -> None:
    sql = "UPDATE media SET holder_id = NULL, expires_at = 0 WHERE account_id = $1"
    await tx.execute(sql, account_id)


async def set_expiry(tx: Transaction, ids: Sequence[int], expires_at: int) -> int:
    """Of those that nothing holds."""
    sql = f"UPDATE media SET expires_at = $2 WHERE id = ANY($1) AND expires_at >= 0 AND {_KEPT}"
    return await tx.execute(sql, ids, expires_at)


async def advance(tx: Transaction, media: Media, fields: Sequence[str]) -> bool:
    """False if it has been removed meanwhile."""
    sql = f"UPDATE media SET stage = $2 WHERE id = $1 AND {_KEPT}"
    if not await tx.execute(sql, media.id, media.stage):
        return False
    return not fields or await MEDIA.update(tx, media, fields)


async def expired(db: Reader, now: int, limit: int) -> list[int]:
    sql = "SELECT id FROM media WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2"
    return await db.column(sql, now, limit)


async def begin_removal(tx: Transaction, ids: Sequence[int], now: int) -> list[tuple[int, str]]:
    """The id and folder of each that has not been taken up meanwhile."""
    return await tx.fetch(
        f"""UPDATE media SET stage = {Stage.REMOVING} WHERE id = ANY($1) AND expires_at <= $2
        RETURNING id, folder""",
        ids,
        now,
    )


async def delete(tx: Transaction, ids: Sequence[int]) -> None:
    await tx.execute("DELETE FROM media WHERE id = ANY($1)", ids)
