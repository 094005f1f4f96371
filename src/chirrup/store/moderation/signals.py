"""What the spam signals remember, and the posts that they look at."""

from collections.abc import Iterable, Sequence

from chirrup.backends.database import Reader, Row, Transaction
from chirrup.model.posts import Post, Visibility
from chirrup.store.posts import POSTS
from chirrup.store.table import delete_oldest


async def open_texts(db: Reader, ids: Sequence[int]) -> list[tuple[int, str]]:
    """Never a direct message's."""
    sql = f"SELECT id, text FROM posts WHERE id = ANY($1) AND visibility < {Visibility.DIRECT}"
    return await db.fetch(f"{sql} ORDER BY id", ids)


async def reaching_out(db: Reader, account_ids: Sequence[int], above: int) -> list[Post]:
    """Their posts with a mention or a link, the oldest first."""
    sql = f"""{POSTS.select} WHERE account_id = ANY($1) AND id > $2
        AND (mentions IS NOT NULL OR text LIKE '%://%')"""
    return sorted(POSTS.read(await db.fetch(sql, account_ids, above)), key=lambda post: post.id)


async def sightings(db: Reader, keys: Sequence[int], above: int) -> list[Row]:
    return await db.fetch(
        """SELECT key, account_id, post_id, aim_id, sketch, is_flagged FROM flood_sightings
        WHERE key = ANY($1) AND post_id > $2""",
        keys,
        above,
    )


async def save_sightings(tx: Transaction, rows: Iterable[Row]) -> None:
    await tx.execute_many(
        """INSERT INTO flood_sightings (key, account_id, post_id, aim_id, sketch, is_flagged)
        VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (key, account_id)
        DO UPDATE SET post_id = $3, aim_id = $4, sketch = $5, is_flagged = $6""",
        rows,
    )


async def mark_flagged(tx: Transaction, rows: Iterable[tuple[int, int, int]]) -> None:
    """Each by its key, account and post."""
    await tx.execute_many(
        """UPDATE flood_sightings SET is_flagged = TRUE
        WHERE key = $1 AND account_id = $2 AND post_id = $3""",
        rows,
    )


async def tallied(db: Reader, account_ids: Sequence[int], since: int) -> set[tuple[int, str]]:
    sql = "SELECT account_id, signal FROM signal_tallies WHERE account_id = ANY($1) AND since > $2"
    return {(id, signal) for id, signal in await db.fetch(sql, account_ids, since)}


async def tally(
    tx: Transaction, account_id: int, signal: str, amount: int, now: int, expired: int
) -> int:
    """The new total. A tally that began before `expired` begins again."""
    [total] = await tx.column(
        """INSERT INTO signal_tallies AS kept (account_id, signal, since, amount)
        VALUES ($1, $2, $3, $4) ON CONFLICT (account_id, signal) DO UPDATE SET
        amount = CASE WHEN kept.since > $5 THEN kept.amount + $4 ELSE $4 END,
        since = CASE WHEN kept.since > $5 THEN kept.since ELSE $3 END RETURNING amount""",
        account_id,
        signal,
        now,
        amount,
        expired,
    )
    return int(total)


async def forget_sightings(tx: Transaction, below: int, limit: int) -> int:
    return await delete_oldest(tx, "flood_sightings", "post_id", below, limit)


async def forget_tallies(tx: Transaction, before: int, limit: int) -> int:
    return await delete_oldest(tx, "signal_tallies", "since", before, limit)
