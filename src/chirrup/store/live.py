"""What is asked for many open streams at once."""

from collections.abc import Sequence

from chirrup.backends.database import Reader


async def touched(db: Reader, account_ids: Sequence[int], post_ids: Sequence[int]) -> set[int]:
    """Those of the accounts that have marked one of the posts, or voted in one."""
    found = await db.column(
        """SELECT account_id FROM marks WHERE account_id = ANY($1) AND post_id = ANY($2)
        UNION ALL SELECT account_id FROM votes WHERE account_id = ANY($1) AND post_id = ANY($2)""",
        account_ids,
        post_ids,
    )
    return set(found)
