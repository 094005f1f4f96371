"""The slices of the search index, and posts as it reads them."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Row, Transaction
from chirrup.model.ids import MAX_ID
from chirrup.model.search import Slice

_LOCK = 7  # no record has an id this low
_POSTS = """SELECT id, account_id, visibility, text, warning, sensitive, language, reply_to_id,
    poll, attachments FROM posts WHERE boost_of_id IS NULL AND"""


async def posts_by_ids(db: Reader, ids: Sequence[int]) -> list[Row]:
    return await db.fetch(f"{_POSTS} id = ANY($1)", ids)


async def newest_posts(db: Reader, first_id: int, below: int, limit: int) -> list[Row]:
    sql = f"{_POSTS} id >= $1 AND id < $2 ORDER BY id DESC LIMIT $3"
    return await db.fetch(sql, first_id, below, limit)


async def count_posts(db: Reader, first_id: int, below: int) -> int:
    """It reads them all, so it is for commands."""
    sql = "SELECT COUNT(*) FROM posts WHERE boost_of_id IS NULL AND id >= $1 AND id < $2"
    [count] = await db.column(sql, first_id, below)
    return int(count)


async def newest_post_id(db: Reader) -> int:
    [id] = await db.column("SELECT COALESCE(MAX(id), 0) FROM posts")
    return int(id)


async def slices(db: Reader) -> list[Slice]:
    """From new to old."""
    found, below = [], MAX_ID
    for first_id, name, languages, gaps, purge_at in await db.fetch(
        "SELECT first_id, name, languages, gaps, purge_at FROM search_slices ORDER BY first_id DESC"
    ):
        found.append(Slice(first_id, name, languages, gaps, purge_at, below))
        below = first_id
    return found


async def locked_slices(tx: Transaction) -> list[Slice]:
    await tx.lock(_LOCK)
    return await slices(tx)


async def save_slice(tx: Transaction, slice: Slice) -> None:
    await tx.execute(
        """INSERT INTO search_slices (first_id, name, languages, gaps, purge_at)
        VALUES ($1, $2, $3, $4, $5) ON CONFLICT (first_id)
        DO UPDATE SET name = $2, languages = $3, gaps = $4, purge_at = $5""",
        slice.first_id,
        slice.name,
        slice.languages,
        slice.gaps,
        slice.purge_at,
    )


async def delete_slices(tx: Transaction, first_id: int, below: int) -> None:
    sql = "DELETE FROM search_slices WHERE first_id >= $1 AND first_id < $2"
    await tx.execute(sql, first_id, below)
