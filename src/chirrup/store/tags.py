"""Hashtags: who follows or features them, and how public posts use them."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.accounts import Standing
from chirrup.model.paging import Span
from chirrup.model.tags import ChosenTag, TagUse
from chirrup.store.ranges import each_of, prefix_range
from chirrup.store.table import Table, bounds, in_span

CHOSEN_TAGS = Table("chosen_tags", ChosenTag)

# Only these rows of `post_tags` may show that a tag exists.
_IS_OPEN = f"""is_public AND (
    SELECT standing FROM accounts WHERE id = post_tags.account_id) = {Standing.ACTIVE}"""


async def chosen(db: Reader, account_id: int, kind: TagUse, span: Span) -> list[ChosenTag]:
    sql = f"{CHOSEN_TAGS.select} WHERE account_id = $4 AND kind = $5 AND {in_span('id', span)}"
    return CHOSEN_TAGS.read(await db.fetch(sql, *bounds(span), account_id, kind))


async def chosen_keys(db: Reader, account_id: int, kind: TagUse) -> list[str]:
    sql = "SELECT tag FROM chosen_tags WHERE account_id = $1 AND kind = $2"
    return await db.column(sql, account_id, kind)


async def delete_chosen(tx: Transaction, account_id: int, kind: TagUse, tag: str) -> bool:
    sql = "DELETE FROM chosen_tags WHERE account_id = $1 AND kind = $2 AND tag = $3"
    return bool(await tx.execute(sql, account_id, kind, tag))


async def overview(
    db: Reader, tags: Sequence[str], above: int, many: int
) -> list[tuple[str, str | None, int | None]]:
    """Each tag, the text of its first post, and an id if it has more than `many` above `above`."""
    return await db.fetch(
        f"""WITH wanted (tag) AS ({each_of(tags, "TEXT", first=3)})
        SELECT tag,
            (SELECT text FROM posts WHERE id = (
                SELECT post_id FROM post_tags WHERE tag = wanted.tag AND {_IS_OPEN}
                ORDER BY post_id LIMIT 1)),
            (SELECT post_id FROM post_tags WHERE tag = wanted.tag AND post_id > $1
                ORDER BY post_id LIMIT 1 OFFSET $2)
        FROM wanted""",
        above,
        many,
        *tags,
    )


async def use_by(db: Reader, account_id: int, tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """The tag, and the number and newest id of the account's public posts with it."""
    return await db.fetch(
        """SELECT tag, COUNT(*), MAX(post_id) FROM post_tags
        WHERE account_id = $1 AND tag = ANY($2) AND is_public GROUP BY tag""",
        account_id,
        tags,
    )


async def most_used_by(db: Reader, account_id: int, limit: int) -> list[str]:
    return await db.column(
        """SELECT tag FROM post_tags WHERE account_id = $1 AND is_public
        GROUP BY tag ORDER BY COUNT(*) DESC, MAX(post_id) DESC, tag LIMIT $2""",
        account_id,
        limit,
    )


async def starting_with(db: Reader, prefix: str, limit: int) -> list[str]:
    """In order. It steps from each tag to the next, so a tag's many posts cost nothing."""
    first = f"SELECT tag FROM post_tags WHERE tag < $2 AND {_IS_OPEN}"
    return await db.column(
        f"""WITH RECURSIVE found (tag, number) AS (
            SELECT ({first} AND tag >= $1 ORDER BY tag LIMIT 1), 1
            UNION ALL
            SELECT ({first} AND tag > found.tag ORDER BY tag LIMIT 1), number + 1
            FROM found WHERE found.tag IS NOT NULL AND number < $3)
        SELECT tag FROM found WHERE tag IS NOT NULL ORDER BY number""",
        *prefix_range(prefix),
        limit,
    )
