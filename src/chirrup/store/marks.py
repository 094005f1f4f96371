"""Likes, boosts, bookmarks, pins and thread mutes."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Respelled, Transaction
from chirrup.model.paging import Span
from chirrup.model.posts import Mark
from chirrup.store.table import page_of_kind

# `kind + 0` and `OFFSET 0` rule out the index by post, whose range a viral post makes endless.
_IS_BOOST = f"post_id = ANY($1) AND kind + 0 = {Mark.BOOST}"
_BOOSTS_AMONG = Respelled(
    f"SELECT post_id, id FROM marks WHERE account_id = ANY($2) AND {_IS_BOOST}",
    f"""SELECT mark.* FROM unnest($2::bigint[]) AS booster, LATERAL (
        SELECT post_id, id FROM marks WHERE account_id = booster AND {_IS_BOOST} OFFSET 0
    ) AS mark""",
)
_REMOVE = "DELETE FROM marks WHERE account_id = $1 AND post_id = $2 AND kind = $3"


async def add(tx: Transaction, account_id: int, post_id: int, mark: Mark, id: int) -> bool:
    """False if it is there already, or the post has just been deleted."""
    added = await tx.execute(
        f"""INSERT INTO marks (account_id, post_id, kind, id) SELECT $1, $2, $3, $4
        WHERE EXISTS (SELECT 1 FROM posts WHERE id = $2) OR $3 = CAST({Mark.MUTE} AS SMALLINT)
        ON CONFLICT DO NOTHING""",
        account_id,
        post_id,
        mark,
        id,
    )
    return bool(added)


async def remove(tx: Transaction, account_id: int, post_id: int, mark: Mark) -> bool:
    return bool(await tx.execute(_REMOVE, account_id, post_id, mark))


async def id_of(db: Reader, account_id: int, post_id: int, mark: Mark) -> int | None:
    sql = "SELECT id FROM marks WHERE account_id = $1 AND post_id = $2 AND kind = $3"
    return next(iter(await db.column(sql, account_id, post_id, mark)), None)


async def remove_some(
    tx: Transaction, post_ids: Sequence[int], limit: int
) -> list[tuple[int, int]]:
    """The kind and the id of each mark removed. Thread mutes stay, as the thread does."""
    rows = await tx.fetch(
        f"""SELECT account_id, post_id, kind, id FROM marks
        WHERE post_id = ANY($1) AND kind < {Mark.MUTE} LIMIT $2""",
        post_ids,
        limit,
    )
    await tx.execute_many(_REMOVE, [row[:3] for row in rows])
    return [(kind, id) for _, _, kind, id in rows]


async def unpin(tx: Transaction, post_ids: Sequence[int]) -> None:
    await tx.execute(f"DELETE FROM marks WHERE post_id = ANY($1) AND kind = {Mark.PIN}", post_ids)


async def on_posts(db: Reader, account_id: int, post_ids: Sequence[int]) -> list[tuple[int, int]]:
    """The post and the kind of each of the account's marks."""
    sql = "SELECT post_id, kind FROM marks WHERE account_id = $1 AND post_id = ANY($2)"
    return await db.fetch(sql, account_id, post_ids)


async def on_newest_posts(db: Reader, account_id: int, limit: int) -> list[tuple[int, int]]:
    sql = "SELECT post_id, kind FROM marks WHERE account_id = $1 ORDER BY post_id DESC LIMIT $2"
    return await db.fetch(sql, account_id, limit)


async def muted_threads(db: Reader, account_ids: Sequence[int]) -> list[tuple[int, int]]:
    sql = f"SELECT account_id, post_id FROM marks WHERE account_id = ANY($1) AND kind = {Mark.MUTE}"
    return await db.fetch(sql, account_ids)


async def by_account(db: Reader, account_id: int, mark: Mark, span: Span) -> list[tuple[int, int]]:
    """The id and the post of each mark."""
    return await page_of_kind(db, "marks", "post_id", "account_id", account_id, mark, span)


async def by_post(db: Reader, post_id: int, mark: Mark, span: Span) -> list[tuple[int, int]]:
    """The id and the account of each mark."""
    return await page_of_kind(db, "marks", "account_id", "post_id", post_id, mark, span)


async def boosts(db: Reader, post_ids: Sequence[int]) -> list[tuple[int, int, int]]:
    """The post, the id and the account of each boost."""
    return await db.fetch(
        f"""SELECT post_id, id, account_id FROM marks
        WHERE post_id = ANY($1) AND kind = {Mark.BOOST}""",
        post_ids,
    )


async def boosts_among(
    db: Reader, post_ids: Sequence[int], account_ids: Sequence[int]
) -> list[tuple[int, int]]:
    """The post and the id of each boost that one of these accounts made."""
    return await db.fetch(_BOOSTS_AMONG, post_ids, account_ids)
