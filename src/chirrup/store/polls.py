"""Votes, and the polls still open."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.posts import Post


async def add_vote(tx: Transaction, account_id: int, post_id: int, choices: int) -> bool:
    """False if the account has voted."""
    added = await tx.execute(
        """INSERT INTO votes (account_id, post_id, choices) VALUES ($1, $2, $3)
        ON CONFLICT DO NOTHING""",
        account_id,
        post_id,
        choices,
    )
    return bool(added)


async def votes_of(db: Reader, account_id: int, post_ids: Sequence[int]) -> dict[int, int]:
    sql = "SELECT post_id, choices FROM votes WHERE account_id = $1 AND post_id = ANY($2)"
    return dict(await db.fetch(sql, account_id, post_ids))


async def delete_votes(tx: Transaction, post_id: int) -> list[int]:
    return await tx.column("DELETE FROM votes WHERE post_id = $1 RETURNING choices", post_id)


async def open_poll(tx: Transaction, post: Post, expires_at: int) -> None:
    await tx.execute(
        """INSERT INTO open_polls (post_id, account_id, expires_at) VALUES ($1, $2, $3)
        ON CONFLICT (post_id) DO UPDATE SET expires_at = $3""",
        post.id,
        post.account_id,
        expires_at,
    )


async def forget_poll(tx: Transaction, post_id: int) -> None:
    await tx.execute("DELETE FROM open_polls WHERE post_id = $1", post_id)


async def ended(db: Reader, now: int, limit: int) -> list[int]:
    sql = "SELECT post_id FROM open_polls WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2"
    return await db.column(sql, now, limit)


async def close(tx: Transaction, post_ids: Sequence[int], now: int) -> list[tuple[int, int]]:
    """The post and the author of each poll that this closed."""
    return await tx.fetch(
        """DELETE FROM open_polls WHERE post_id = ANY($1) AND expires_at <= $2
        RETURNING post_id, account_id""",
        post_ids,
        now,
    )
