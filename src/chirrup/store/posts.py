"""Posts, their tags, and the keys that keep a retry from posting twice."""

from collections.abc import Iterable, Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.paging import Span
from chirrup.model.posts import Post, Visibility
from chirrup.store import mentions, tag_tallies
from chirrup.store.table import Table, bounds, delete_oldest, in_span

POSTS = Table(
    "posts", Post, as_json=("mentions", "poll", "media_ids", "attachments", "card", "ruling")
)
ADD_REPLY = "INSERT INTO replies (post_id, parent_id) VALUES ($1, $2)"


async def by_ids(db: Reader, ids: Sequence[int]) -> list[Post]:
    return POSTS.read(await db.fetch(f"{POSTS.select} WHERE id = ANY($1)", ids))


async def authors_of(db: Reader, post_ids: Sequence[int]) -> list[tuple[int, int]]:
    """Each post's id and author."""
    return await db.fetch("SELECT id, account_id FROM posts WHERE id = ANY($1)", post_ids)


async def quotes_of(db: Reader, post_id: int, span: Span) -> list[tuple[int, int]]:
    """Each quote's id, twice: it is its own cursor."""
    sql = "SELECT id, id FROM posts WHERE quote_of_id = $4 AND NOT quote_revoked AND "
    return await db.fetch(sql + in_span("id", span), *bounds(span), post_id)


async def insert(tx: Transaction, post: Post, tags: Iterable[str]) -> None:
    await POSTS.insert(tx, post)
    if post.reply_to_id:
        await tx.execute(ADD_REPLY, post.id, post.reply_to_id)
    if post.mentions:
        await mentions.add(tx, [(post.id, post.mentions)])
    await add_tags(tx, post, tags)


async def delete(tx: Transaction, ids: Sequence[int]) -> list[Post]:
    sql = f"DELETE FROM posts WHERE id = ANY($1) RETURNING {POSTS.columns}"
    deleted = POSTS.read(await tx.fetch(sql, ids))
    for post in deleted:
        await mentions.remove(tx, post.id, post.mentions)
    return deleted


async def add_tags(tx: Transaction, post: Post, tags: Iterable[str]) -> None:
    is_public = post.visibility == Visibility.PUBLIC
    if rows := [(tag, post.id, post.account_id, is_public, bool(post.media_ids)) for tag in tags]:
        await tx.execute_many(
            """INSERT INTO post_tags (tag, post_id, account_id, is_public, has_media)
            VALUES ($1, $2, $3, $4, $5)""",
            rows,
        )


async def remove_tags(tx: Transaction, post_id: int, tags: Sequence[str]) -> None:
    if tags:
        await tx.execute(
            "DELETE FROM post_tags WHERE tag = ANY($1) AND post_id = $2", tags, post_id
        )
        await tag_tallies.cut_back(tx, tags, post_id)


async def claim_key(
    tx: Transaction, account_id: int, digest: str, result_id: int, expired_below: int
) -> int:
    """The id that the key stands for: `result_id`, unless an earlier request took the key."""
    [id] = await tx.column(
        """INSERT INTO idempotency_keys AS held (account_id, digest, result_id) VALUES ($1, $2, $3)
        ON CONFLICT (account_id, digest) DO UPDATE
        SET result_id = CASE WHEN held.result_id < $4 THEN $3 ELSE held.result_id END
        RETURNING result_id""",
        account_id,
        digest,
        result_id,
        expired_below,
    )
    return int(id)


async def result_of_key(db: Reader, account_id: int, digest: str, expired_below: int) -> int | None:
    found = await db.column(
        """SELECT result_id FROM idempotency_keys
        WHERE account_id = $1 AND digest = $2 AND result_id >= $3""",
        account_id,
        digest,
        expired_below,
    )
    return next(iter(found), None)


async def delete_keys_below(tx: Transaction, result_id: int, limit: int) -> int:
    return await delete_oldest(tx, "idempotency_keys", "result_id", result_id, limit)
