"""Consumers' places in the log, and its upkeep."""

from collections.abc import Iterable, Sequence

from chirrup.backends.database import Database, Reader, Transaction
from chirrup.backends.log import Position, Positions
from chirrup.model.events.base import Entry

START = Position(0, 0)


async def newest_id(db: Reader) -> int:
    [id] = await db.column("SELECT COALESCE(MAX(id), 0) FROM events")
    return int(id)


async def offsets(
    db: Database, consumers: Sequence[str], parts: Iterable[int] | None = None
) -> dict[int, Position]:
    """How far every one of these consumers has read each of these partitions, or of all."""
    sql = "SELECT consumer, part, transaction_id, event_id FROM offsets WHERE consumer = ANY($1)"
    rows = await db.fetch(sql, consumers)
    stored = {(consumer, part): Position(*place) for consumer, part, *place in rows}
    return {
        part: min((stored.get((each, part), START) for each in consumers), default=START)
        for part in (range(db.partitions) if parts is None else parts)
    }


async def move_offsets(tx: Transaction, consumer: str, start: Positions, end: Positions) -> bool:
    """False if one is no longer at its start: another process has moved it, so roll back."""
    moves: dict[tuple[Position, Position], list[int]] = {}  # usually all make the same move
    for part in sorted(start):
        if start[part] != end[part]:
            moves.setdefault((start[part], end[part]), []).append(part)
    for (old, new), parts in moves.items():
        if old == START:
            await tx.execute_many(
                """INSERT INTO offsets (consumer, part, transaction_id, event_id)
                VALUES ($1, $2, 0, 0) ON CONFLICT DO NOTHING""",
                [(consumer, part) for part in parts],
            )
        moved = await tx.execute(
            """UPDATE offsets SET transaction_id = $5, event_id = $6
            WHERE consumer = $1 AND part = ANY($2) AND transaction_id = $3 AND event_id = $4""",
            consumer,
            parts,
            *old,
            *new,
        )
        if moved != len(parts):
            return False
    return True


async def rewind_offsets(tx: Transaction, consumer: str, places: Positions) -> None:
    """One that is already before its place stays, so that nothing is skipped."""
    await tx.execute_many(
        """UPDATE offsets SET transaction_id = $3, event_id = $4
        WHERE consumer = $1 AND part = $2 AND (transaction_id, event_id) > ($3, $4)""",
        [(consumer, part, *place) for part, place in sorted(places.items())],
    )


async def set_aside(tx: Transaction, consumer: str, entry: Entry, error: str) -> None:
    await tx.execute(
        """INSERT INTO failed_events (consumer, event_id, body, error) VALUES ($1, $2, $3, $4)
        ON CONFLICT (consumer, event_id) DO UPDATE SET error = $4""",
        consumer,
        entry.id,
        entry.encode(),
        error,
    )


async def failures(db: Reader) -> list[tuple[str, int, str]]:
    """The consumer, id and error of each event set aside."""
    return await db.fetch("SELECT consumer, event_id, error FROM failed_events ORDER BY event_id")


async def failed_entries(db: Reader, consumer: str, above: int, limit: int) -> list[Entry]:
    rows = await db.fetch(
        """SELECT event_id, body FROM failed_events WHERE consumer = $1 AND event_id > $2
        ORDER BY event_id LIMIT $3""",
        consumer,
        above,
        limit,
    )
    return [Entry.decode(*row) for row in rows]


async def forget_failure(tx: Transaction, consumer: str, id: int) -> bool:
    sql = "DELETE FROM failed_events WHERE consumer = $1 AND event_id = $2"
    return bool(await tx.execute(sql, consumer, id))


async def prune(tx: Transaction, below: int, limit: int) -> int:
    """The newest entry always stays: new ids are made above it."""
    return await tx.execute(
        """DELETE FROM events WHERE id IN (
            SELECT id FROM events WHERE id < $1 AND id < (SELECT MAX(id) FROM events)
            ORDER BY id LIMIT $2)""",
        below,
        limit,
    )
