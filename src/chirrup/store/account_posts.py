"""Tells which of an account's posts are worth loading for its page."""

from typing import NamedTuple

from chirrup.backends.database import Reader
from chirrup.model.paging import Span
from chirrup.model.posts import Visibility
from chirrup.store.table import bounds, in_span

_PASSES = """(visibility <= $5 OR mentions LIKE $6)
    AND NOT ($7 AND boost_of_id IS NOT NULL)
    AND NOT ($8 AND reply_to_id IS NOT NULL AND reply_to_account_id <> account_id)"""


class Sieve(NamedTuple):
    """It only saves work: policy still judges each post that passes."""

    reader_id: int
    narrowest: Visibility  # of the posts that do not mention the reader
    exclude_boosts: bool
    exclude_replies: bool
    only_media: bool
    tag: str | None


async def sift(db: Reader, account_id: int, sieve: Sieve, span: Span) -> list[tuple[int, bool]]:
    """Each id in the span, and whether it passes. The limit is on the rows looked at."""
    mention = f"%[{sieve.reader_id},%"
    values = (account_id, sieve.narrowest, mention, sieve.exclude_boosts, sieve.exclude_replies)
    if sieve.tag is None:
        sql = f"""SELECT id, {_PASSES} FROM posts WHERE account_id = $4 AND
            {"media_ids IS NOT NULL AND" * sieve.only_media} {in_span("id", span)}"""
        return await db.fetch(sql, *bounds(span), *values)
    passes = f"{'has_media AND' * sieve.only_media} {_PASSES}"
    return await db.fetch(
        f"""SELECT post_id, (SELECT {passes} FROM posts WHERE id = post_id) FROM post_tags
        WHERE account_id = $4 AND tag = $9 AND {in_span("post_id", span)}""",
        *bounds(span),
        *values,
        sieve.tag,
    )
