"""Walks up and down threads."""

from chirrup.backends.database import Reader


async def ancestors(db: Reader, post_id: int, limit: int) -> list[int]:
    """Nearest first."""
    return await db.column(
        """WITH RECURSIVE above (id) AS (
            SELECT parent_id FROM replies WHERE post_id = $1
            UNION ALL SELECT parent_id FROM above JOIN replies ON post_id = above.id
        ) SELECT id FROM above LIMIT $2""",
        post_id,
        limit,
    )


async def descendants(db: Reader, post_id: int, limit: int) -> list[tuple[int, int]]:
    """Each reply and its parent, level by level, so that a cut never leaves one adrift."""
    return await db.fetch(
        """WITH RECURSIVE below (id, parent) AS (
            SELECT * FROM (
                SELECT post_id, parent_id FROM replies WHERE parent_id = $1
                ORDER BY post_id LIMIT $2
            ) AS answers
            UNION ALL SELECT post_id, parent_id FROM below JOIN replies ON parent_id = below.id
        ) SELECT id, parent FROM below LIMIT $2""",
        post_id,
        limit,
    )
