"""Direct posts, and the conversations that they form. Each account has its own rows."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.paging import Span
from chirrup.store.table import bounds, in_span

Conversation = tuple[int, int, int]  # its last post, its id, and the last post read

_SELECT = "SELECT last_post_id, id, read_id FROM conversations"
_OF_POST = "SELECT conversation_id FROM direct_posts WHERE account_id = $1 AND post_id = $2"
_ITS_POSTS = "FROM direct_posts WHERE account_id = $1 AND conversation_id = $2"


async def add_post(
    tx: Transaction, account_ids: Sequence[int], id: int, post_id: int, author_id: int
) -> None:
    """Leaves out the accounts that have the post already. Its author has read it."""
    having = await tx.column(
        "SELECT account_id FROM direct_posts WHERE account_id = ANY($1) AND post_id = $2",
        account_ids,
        post_id,
    )
    added = sorted(set(account_ids).difference(having))
    await tx.execute_many(
        "INSERT INTO direct_posts (account_id, post_id, conversation_id) VALUES ($1, $2, $3)",
        [(account_id, post_id, id) for account_id in added],
    )
    await tx.execute_many(
        """INSERT INTO conversations AS held (account_id, id, last_post_id, read_id)
        VALUES ($1, $2, $3, $4) ON CONFLICT (account_id, id) DO UPDATE
        SET last_post_id = $3, read_id = CASE WHEN $4 > held.read_id THEN $4 ELSE held.read_id END
        WHERE held.last_post_id < $3""",
        [(each, id, post_id, post_id if each == author_id else 0) for each in added],
    )


async def remove_post(tx: Transaction, account_ids: Sequence[int], post_id: int) -> None:
    removed = await tx.fetch(
        """DELETE FROM direct_posts WHERE account_id = ANY($1) AND post_id = $2
        RETURNING account_id, conversation_id""",
        account_ids,
        post_id,
    )
    await tx.execute_many(
        f"""DELETE FROM conversations
        WHERE account_id = $1 AND id = $2 AND NOT EXISTS (SELECT 1 {_ITS_POSTS})""",
        removed,
    )
    await tx.execute_many(
        f"""UPDATE conversations SET last_post_id = (SELECT MAX(post_id) {_ITS_POSTS})
        WHERE account_id = $1 AND id = $2""",
        removed,
    )


async def page(db: Reader, account_id: int, span: Span) -> list[Conversation]:
    sql = f"{_SELECT} WHERE account_id = $4 AND {in_span('last_post_id', span)}"
    return await db.fetch(sql, *bounds(span), account_id)


async def by_id(db: Reader, account_id: int, id: int) -> list[Conversation]:
    return await db.fetch(f"{_SELECT} WHERE account_id = $1 AND id = $2", account_id, id)


async def by_post(db: Reader, account_id: int, post_id: int) -> list[Conversation]:
    sql = f"{_SELECT} WHERE account_id = $1 AND id = ({_OF_POST})"
    return await db.fetch(sql, account_id, post_id)


async def newest_posts(
    db: Reader, account_id: int, ids: Sequence[int], each: int
) -> list[tuple[int, int]]:
    """The conversation and the id of each one's newest posts, rising."""
    return await db.fetch(
        """SELECT conversation_id, post_id FROM (
            SELECT conversation_id, post_id,
                ROW_NUMBER() OVER (PARTITION BY conversation_id ORDER BY post_id DESC) AS place
            FROM direct_posts WHERE account_id = $1 AND conversation_id = ANY($2)) AS ranked
        WHERE place <= $3 ORDER BY post_id""",
        account_id,
        ids,
        each,
    )


async def posts(db: Reader, account_id: int, span: Span) -> list[int]:
    return await db.column(
        f"""SELECT post_id FROM direct_posts
        WHERE account_id = $4 AND {in_span("post_id", span)}""",
        *bounds(span),
        account_id,
    )


async def set_read(tx: Transaction, account_id: int, id: int, *, is_read: bool) -> None:
    await tx.execute(
        f"""UPDATE conversations SET read_id = {"last_post_id" if is_read else 0}
        WHERE account_id = $1 AND id = $2""",
        account_id,
        id,
    )


async def delete(tx: Transaction, account_id: int, id: int) -> bool:
    await tx.execute(f"DELETE {_ITS_POSTS}", account_id, id)
    sql = "DELETE FROM conversations WHERE account_id = $1 AND id = $2"
    return bool(await tx.execute(sql, account_id, id))
