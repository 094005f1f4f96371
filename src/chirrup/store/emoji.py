"""Custom emoji."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction

EmojiRow = tuple[int, str, str | None]  # id, shortcode and category

_SELECT = "SELECT id, shortcode, category FROM emoji"


async def every(db: Reader) -> list[EmojiRow]:
    return await db.fetch(f"{_SELECT} ORDER BY id")


async def named(db: Reader, shortcodes: Sequence[str]) -> list[EmojiRow]:
    return await db.fetch(f"{_SELECT} WHERE shortcode = ANY($1)", shortcodes)


async def images(db: Reader, ids: Sequence[int]) -> dict[int, bytes]:
    return dict(await db.fetch("SELECT id, image FROM emoji WHERE id = ANY($1)", ids))


async def add(tx: Transaction, shortcode: str, category: str | None, image: bytes) -> bool:
    """False if the shortcode is taken."""
    sql = "INSERT INTO emoji (id, shortcode, category, image) VALUES ($1, $2, $3, $4)"
    values = (tx.new_id(), shortcode, category, image)
    return bool(await tx.execute(f"{sql} ON CONFLICT DO NOTHING", *values))


async def delete(tx: Transaction, shortcode: str) -> bool:
    return bool(await tx.execute("DELETE FROM emoji WHERE shortcode = $1", shortcode))
