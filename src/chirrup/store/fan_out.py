"""What fan-out and the cluster's activity filter read."""

from collections.abc import Sequence

from chirrup.backends.database import Reader
from chirrup.model.relations import Tie


async def newest_posts(db: Reader, limit: int) -> list[tuple[int, int]]:
    """The author and id of each, falling."""
    return await db.fetch("SELECT account_id, id FROM posts ORDER BY id DESC LIMIT $1", limit)


async def followers(
    db: Reader, author_ids: Sequence[int], after: tuple[int, int], limit: int
) -> list[tuple[int, int, int, str]]:
    """The next follows of these authors, by author and then by the follow's id.

    For each author: their id, the last follow's id, a count, and the followers' ids joined by
    commas, which costs a fraction of a row apiece.
    """
    return await db.fetch(
        f"""SELECT target_id, MAX(id), COUNT(*), string_agg(CAST(account_id AS TEXT), ',') FROM (
            SELECT target_id, id, account_id FROM relations
            WHERE target_id = ANY($1) AND kind = {Tie.FOLLOW} AND (target_id > $2 OR id > $3)
            ORDER BY target_id, id LIMIT $4
        ) AS follows GROUP BY target_id ORDER BY target_id""",
        [id for id in author_ids if id >= after[0]],
        *after,
        limit,
    )
