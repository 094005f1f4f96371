"""Statements that compare derived tables with their sources, and mend them. These may scan."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Row, Transaction
from chirrup.model.accounts import Standing
from chirrup.model.posts import Visibility
from chirrup.store.posts import ADD_REPLY

PERIOD_BITS = 38  # ids that share the rest are about an hour apart at most
_IS_PUBLIC = f"posts.visibility = {Visibility.PUBLIC}"


async def texts_after(db: Reader, id: int, limit: int) -> list[Row]:
    """Each post's id, text and author, and whether it is public."""
    sql = f"SELECT id, text, account_id, {_IS_PUBLIC} FROM posts WHERE id > $1 ORDER BY id LIMIT $2"
    return await db.fetch(sql, id, limit)


async def tags_between(db: Reader, tags: Sequence[str], first_id: int, last_id: int) -> list[Row]:
    """Each tag and post id, with the author and whether it is public."""
    return await db.fetch(
        """SELECT tag, post_id, account_id, is_public FROM post_tags
        WHERE tag = ANY($1) AND post_id BETWEEN $2 AND $3""",
        tags,
        first_id,
        last_id,
    )


async def text_unless_tagged(db: Reader, post_id: int, tag: str) -> list[str]:
    return await db.column(
        """SELECT text FROM posts WHERE id = $1
        AND NOT EXISTS (SELECT 1 FROM post_tags WHERE tag = $2 AND post_id = $1)""",
        post_id,
        tag,
    )


async def tags_by_period(db: Reader) -> list[tuple[int, int]]:
    return await db.fetch(f"SELECT post_id >> {PERIOD_BITS}, COUNT(*) FROM post_tags GROUP BY 1")


async def tags_after(
    db: Reader, periods: Sequence[int], tag: str, post_id: int, limit: int
) -> list[Row]:
    """Each tag and post id, with the text of the post if that exists and agrees with the row."""
    return await db.fetch(
        f"""SELECT tag, post_id, text FROM post_tags LEFT JOIN posts ON id = post_id
        AND posts.account_id = post_tags.account_id AND is_public = ({_IS_PUBLIC})
        WHERE (tag, post_id) > ($1, $2) AND post_id >> {PERIOD_BITS} = ANY($4)
        ORDER BY tag, post_id LIMIT $3""",
        tag,
        post_id,
        limit,
        periods,
    )


async def misplaced_replies(db: Reader) -> list[Row]:
    """Each post, the post that it answers, and the one that `replies` has it under."""
    return await db.fetch(
        """SELECT id, reply_to_id, parent_id FROM posts LEFT JOIN replies ON post_id = id
        WHERE COALESCE(reply_to_id, 0) <> COALESCE(parent_id, 0)"""
    )


async def place_reply(tx: Transaction, post_id: int, parent_id: int | None) -> None:
    await tx.execute("DELETE FROM replies WHERE post_id = $1", post_id)
    if parent_id:
        await tx.execute(ADD_REPLY, post_id, parent_id)


async def misfiled_mentions(db: Reader) -> list[tuple[int, int, int]]:
    """Each account and holder, with 1 if `mentions` lacks them, and 0 if it should."""
    return await db.fetch(
        """WITH RECURSIVE places (holder_id, list, place) AS (
            SELECT holder_id, list, 0 FROM (
                SELECT id AS holder_id, mentions AS list FROM posts WHERE mentions IS NOT NULL
                UNION ALL SELECT post_id, mentions FROM revisions WHERE mentions IS NOT NULL
                UNION ALL SELECT id, mentions FROM accounts WHERE mentions IS NOT NULL
            ) AS holders
            UNION ALL SELECT holder_id, list, place + 1 FROM places
            WHERE place + 1 < json_array_length(json(list)))
        SELECT account_id, holder_id, MAX(is_wanted) FROM (
            SELECT CAST(json(list) -> place ->> 0 AS BIGINT) AS account_id, holder_id,
                1 AS is_wanted FROM places
            UNION ALL SELECT account_id, holder_id, 0 FROM mentions
        ) AS both_sides GROUP BY 1, 2 HAVING MIN(is_wanted) = MAX(is_wanted)"""
    )


async def names_after(db: Reader, id: int, limit: int) -> list[Row]:
    """Accounts with a display name or indexed words: id, username, display name and each word."""
    return await db.fetch(
        """SELECT id, username, display_name, word FROM (
            SELECT id, username, display_name FROM accounts WHERE id > $1 AND (display_name <> ''
            OR EXISTS (SELECT 1 FROM name_words WHERE account_id = id)) ORDER BY id LIMIT $2
        ) AS named LEFT JOIN name_words ON account_id = id ORDER BY id""",
        id,
        limit,
    )


async def forget_failures(tx: Transaction) -> int:
    return await tx.execute("DELETE FROM failed_events")


async def newest_authors(db: Reader, posts: int) -> list[int]:
    return await db.column("SELECT account_id FROM posts ORDER BY id DESC LIMIT $1", posts)


async def random_accounts(db: Reader, limit: int) -> list[int]:
    sql = f"SELECT id FROM accounts WHERE standing = {Standing.ACTIVE} ORDER BY random() LIMIT $1"
    return await db.column(sql, limit)
