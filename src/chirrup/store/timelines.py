"""The plain SQL for each stream of post ids. Windows are filled from it, and end in it."""

from collections.abc import Sequence

from chirrup.backends.database import Reader
from chirrup.model.paging import Span
from chirrup.model.posts import Visibility
from chirrup.model.relations import Tie
from chirrup.store.table import bounds, in_span


async def by_authors(db: Reader, account_ids: Sequence[int], span: Span) -> list[int]:
    sql = f"SELECT id FROM posts WHERE account_id = ANY($4) AND {in_span('id', span)}"
    return await db.column(sql, *bounds(span), account_ids)


async def newest_of_each_author(
    db: Reader, account_ids: Sequence[int], limit: int
) -> list[tuple[int, int]]:
    """The author and id of each one's newest posts, in no order."""
    return await db.fetch(
        """SELECT accounts.id, posts.id FROM accounts JOIN posts ON posts.account_id = accounts.id
        AND posts.id >= COALESCE((
            SELECT id FROM posts WHERE account_id = accounts.id ORDER BY id DESC LIMIT 1 OFFSET $2
        ), 0)
        WHERE accounts.id = ANY($1)""",
        account_ids,
        limit - 1,
    )


async def followed_by(db: Reader, account_id: int) -> list[int]:
    sql = f"SELECT target_id FROM relations WHERE account_id = $1 AND kind = {Tie.FOLLOW}"
    return await db.column(sql, account_id)


async def by_tags(db: Reader, tags: Sequence[str], span: Span) -> list[int]:
    """A post with several of the tags comes several times."""
    return await db.column(
        f"""SELECT post_id FROM post_tags
        WHERE tag = ANY($4) AND is_public AND {in_span("post_id", span)}""",
        *bounds(span),
        tags,
    )


async def listed(db: Reader, span: Span) -> list[int]:
    return await db.column(
        f"""SELECT id FROM posts WHERE visibility = {Visibility.PUBLIC} AND boost_of_id IS NULL
        AND (reply_to_id IS NULL OR reply_to_account_id = account_id) AND {in_span("id", span)}""",
        *bounds(span),
    )


async def heads(db: Reader, above: int, limit: int) -> list[tuple[int, int]]:
    """Accounts by rising id, each with the id of its newest post or 0."""
    return await db.fetch(
        """SELECT id, COALESCE((SELECT MAX(id) FROM posts WHERE account_id = accounts.id), 0)
        FROM accounts WHERE id > $1 ORDER BY id LIMIT $2""",
        above,
        limit,
    )
