"""Letters that the mail server has yet to take."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model.mail import Letter
from chirrup.store.table import Table

LETTERS = Table("outbox", Letter)


async def due(db: Reader, now: int, limit: int) -> list[Letter]:
    sql = f"{LETTERS.select} WHERE due_at <= $1 ORDER BY due_at, id LIMIT $2"
    return LETTERS.read(await db.fetch(sql, now, limit))


async def claim(tx: Transaction, letter: Letter, until: int) -> bool:
    """Counts an attempt. False if another process began it first."""
    sql = "UPDATE outbox SET attempts = attempts + 1, due_at = $3 WHERE id = $1 AND attempts = $2"
    return bool(await tx.execute(sql, letter.id, letter.attempts, until))


async def delete(tx: Transaction, id: int) -> None:
    await tx.execute("DELETE FROM outbox WHERE id = $1", id)
