"""Link cards, and the posts that show them."""

import msgspec

from chirrup.backends.database import Reader, Transaction
from chirrup.model.media import Card
from chirrup.store.table import Table


class Fetch(msgspec.Struct, array_like=True):
    id: int
    digest: str  # of the link
    card: Card | None = None


CARDS = Table("cards", Fetch, as_json=("card",))


async def link(tx: Transaction, post_id: int, account_id: int, url: str) -> None:
    sql = "INSERT INTO post_links (post_id, account_id, url) VALUES ($1, $2, $3)"
    await tx.execute(sql, post_id, account_id, url)


async def unlink(tx: Transaction, post_id: int) -> int | None:
    """The card that the post had."""
    ids = await tx.column("DELETE FROM post_links WHERE post_id = $1 RETURNING card_id", post_id)
    return ids[0] if ids else None


async def waiting(db: Reader, limit: int) -> list[tuple[int, str]]:
    sql = "SELECT post_id, url FROM post_links WHERE card_id IS NULL ORDER BY post_id LIMIT $1"
    return await db.fetch(sql, limit)


async def settle(tx: Transaction, post_id: int, url: str, card_id: int) -> bool:
    """False if the post is gone, or has another link by now."""
    sql = "UPDATE post_links SET card_id = $3 WHERE post_id = $1 AND url = $2 AND card_id IS NULL"
    return bool(await tx.execute(sql, post_id, url, card_id))


async def latest(db: Reader, digest: str) -> Fetch | None:
    sql = f"{CARDS.select} WHERE digest = $1 ORDER BY id DESC LIMIT 1"
    return CARDS.read_one(await db.fetch(sql, digest))


async def delete_if_unused(tx: Transaction, id: int) -> bool:
    sql = """DELETE FROM cards WHERE id = $1
    AND NOT EXISTS (SELECT 1 FROM post_links WHERE card_id = $1)"""
    return bool(await tx.execute(sql, id))
