"""Consumers' places in the log, and its upkeep."""

from chirrup.backends.database import Position, Reader, Transaction
from chirrup.model.events.base import Entry


async def newest_id(db: Reader) -> int:
    [id] = await db.column("SELECT COALESCE(MAX(id), 0) FROM events")
    return int(id)


async def offset(db: Reader, consumer: str, part: int) -> Position:
    rows = await db.fetch(
        "SELECT transaction_id, event_id FROM offsets WHERE consumer = $1 AND part = $2",
        consumer,
        part,
    )
    return Position(*rows[0]) if rows else Position(0, 0)


async def move_offset(
    tx: Transaction, consumer: str, part: int, start: Position, end: Position
) -> bool:
    """False if the offset is no longer at `start`, because another process handled the batch."""
    moved = await tx.execute(
        """INSERT INTO offsets (consumer, part, transaction_id, event_id) VALUES ($1, $2, $5, $6)
        ON CONFLICT (consumer, part) DO UPDATE SET transaction_id = $5, event_id = $6
        WHERE offsets.transaction_id = $3 AND offsets.event_id = $4""",
        consumer,
        part,
        *start,
        *end,
    )
    return bool(moved)


async def set_aside(tx: Transaction, consumer: str, entry: Entry, error: str) -> None:
    await tx.execute(
        """INSERT INTO failed_events (consumer, event_id, body, error) VALUES ($1, $2, $3, $4)
        ON CONFLICT DO NOTHING""",
        consumer,
        entry.id,
        entry.encode(),
        error,
    )


async def failures(db: Reader) -> list[tuple[str, int, str]]:
    """The consumer, id and error of each event set aside."""
    return await db.fetch("SELECT consumer, event_id, error FROM failed_events ORDER BY event_id")


async def prune(tx: Transaction, below: int, limit: int) -> int:
    """The newest entry always stays: new ids are made above it."""
    return await tx.execute(
        """DELETE FROM events WHERE id IN (
            SELECT id FROM events WHERE id < $1 AND id < (SELECT MAX(id) FROM events)
            ORDER BY id LIMIT $2)""",
        below,
        limit,
    )
