"""Finds the posts that mention an account, by its notifications: mentions have no index."""

from chirrup.backends.database import Transaction
from chirrup.model.notifications import Kind


async def take_some(tx: Transaction, account_id: int, limit: int) -> list[int]:
    """The posts' ids. Their notifications go, so the next call finds others."""
    return await tx.column(
        f"""DELETE FROM notifications WHERE account_id = $1 AND id IN (
            SELECT id FROM notifications WHERE account_id = $1 AND kind = {Kind.MENTION} LIMIT $2)
        RETURNING post_id""",
        account_id,
        limit,
    )
