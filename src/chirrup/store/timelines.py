"""The plain SQL for each stream of post ids. Windows are filled from it, and end in it."""

from collections.abc import Sequence
from functools import cache

from chirrup.backends.database import Reader, Respelled
from chirrup.model.paging import Span
from chirrup.model.posts import Visibility
from chirrup.model.relations import Tie
from chirrup.store.table import bounds, in_span

_LISTED = f"""visibility = {Visibility.PUBLIC} AND boost_of_id IS NULL
    AND (reply_to_id IS NULL OR reply_to_account_id = account_id)"""


@cache
def _merge(id: str, rows: str, key: str, key_type: str, *, rising: bool) -> str:
    """One page of the ids that these rows have under any of the keys in `$4`.

    SQLite leaves a key as soon as its ids cannot reach the page. PostgreSQL would read all of
    them, or walk the whole table, so it is told: take each key's first id, then read the best keys.
    """
    page = in_span(id, Span(1, rising=rising))
    order = "ASC" if rising else "DESC"
    of_key = f"SELECT {id} AS id FROM {rows} {key} = keys.key AND {page}"
    return Respelled(
        f"SELECT {id} FROM {rows} {key} = ANY($4) AND {page}",
        f"""SELECT found.id FROM (
            SELECT key FROM (SELECT DISTINCT unnest($4::{key_type}[]) AS key) AS keys,
            LATERAL ({of_key.replace("LIMIT $3", "LIMIT 1")}) AS head
            ORDER BY head.id {order} LIMIT $3
        ) AS keys, LATERAL ({of_key}) AS found ORDER BY found.id {order} LIMIT $3""",
    )


async def by_authors(db: Reader, account_ids: Sequence[int], span: Span) -> list[int]:
    sql = _merge("id", "posts WHERE", "account_id", "bigint", rising=span.rising)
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
    sql = _merge("post_id", "post_tags WHERE is_public AND", "tag", "text", rising=span.rising)
    return await db.column(sql, *bounds(span), tags)


async def by_combined_tags(
    db: Reader,
    tags: Sequence[str],
    required: Sequence[Sequence[str]],
    unwanted: Sequence[str],
    span: Span,
    *,
    only_media: bool,
) -> list[int]:
    """Those of `by_tags` that have a tag of each required list, and no unwanted one."""
    tests = [(each, "IS NOT NULL") for each in required] + [(unwanted, "IS NULL")] * bool(unwanted)
    rows = f"post_tags AS own WHERE {'has_media AND' * only_media} is_public AND"
    for number, (_, test) in enumerate(tests, 5):
        # Not `EXISTS`, which a planner may turn around to read all of that tag's posts.
        rows += f""" (SELECT TRUE FROM post_tags
            WHERE tag = ANY(${number}) AND post_id = own.post_id LIMIT 1) {test} AND"""
    sql = _merge("post_id", rows, "tag", "text", rising=span.rising)
    return await db.column(sql, *bounds(span), tags, *[each for each, _ in tests])


async def last_of_tag(db: Reader, tag: str, span: Span, *, only_media: bool) -> int | None:
    """The last id of a full page of the tag's posts, public or not."""
    sql = f"""SELECT post_id FROM post_tags
        WHERE tag = $4 AND {"has_media AND" * only_media} {in_span("post_id", span)} OFFSET $5"""
    return next(iter(await db.column(sql, span.above, span.below, 1, tag, span.limit - 1)), None)


async def listed(db: Reader, span: Span) -> list[int]:
    sql = f"SELECT id FROM posts WHERE {_LISTED} AND {in_span('id', span)}"
    return await db.column(sql, *bounds(span))


async def media_by_tags(db: Reader, tags: Sequence[str], span: Span) -> list[int]:
    rows = "post_tags WHERE has_media AND is_public AND"
    sql = _merge("post_id", rows, "tag", "text", rising=span.rising)
    return await db.column(sql, *bounds(span), tags)


async def media_listed(db: Reader, keys: Sequence[int], span: Span) -> list[int]:
    sql = f"SELECT id FROM posts WHERE media_ids IS NOT NULL AND {_LISTED} AND "
    return await db.column(sql + in_span("id", span), *bounds(span))


async def heads(db: Reader, above: int, limit: int) -> list[tuple[int, int]]:
    """Accounts by rising id, each with the id of its newest post or 0."""
    return await db.fetch(
        """SELECT id, COALESCE((SELECT MAX(id) FROM posts WHERE account_id = accounts.id), 0)
        FROM accounts WHERE id > $1 ORDER BY id LIMIT $2""",
        above,
        limit,
    )
