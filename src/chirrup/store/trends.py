"""The pieces of the sketches, the latest rankings, and what moderators have hidden."""

from collections.abc import Sequence

import msgspec

from chirrup.backends.database import Reader, Transaction
from chirrup.model.trends import Subject, Trend, TrendKind


async def add_piece(tx: Transaction, id: int, body: bytes) -> None:
    await tx.execute("INSERT INTO trend_pieces (id, body) VALUES ($1, $2)", id, body)


async def piece_ids(db: Reader) -> list[int]:
    return await db.column("SELECT id FROM trend_pieces")


async def pieces(db: Reader, ids: Sequence[int]) -> list[bytes]:
    return await db.column("SELECT body FROM trend_pieces WHERE id = ANY($1) ORDER BY id", ids)


async def delete_pieces(tx: Transaction, ids: Sequence[int]) -> None:
    await tx.execute("DELETE FROM trend_pieces WHERE id = ANY($1)", ids)


async def board(db: Reader, kind: TrendKind) -> list[Trend]:
    bodies = await db.column("SELECT body FROM trend_boards WHERE kind = $1", kind)
    return msgspec.json.decode(bodies[0], type=list[Trend]) if bodies else []


async def save_board(tx: Transaction, kind: TrendKind, trends: list[Trend]) -> None:
    await tx.execute(
        """INSERT INTO trend_boards (kind, body) VALUES ($1, $2)
        ON CONFLICT (kind) DO UPDATE SET body = $2""",
        kind,
        msgspec.json.encode(trends).decode(),
    )


async def hidden_among(db: Reader, kind: TrendKind, subjects: Sequence[Subject]) -> set[str]:
    sql = "SELECT subject FROM hidden_trends WHERE kind = $1 AND subject = ANY($2)"
    return set(await db.column(sql, kind, [str(subject) for subject in subjects]))


async def set_hidden(tx: Transaction, kind: TrendKind, subject: Subject, is_hidden: bool) -> None:
    hide = "INSERT INTO hidden_trends (kind, subject) VALUES ($1, $2) ON CONFLICT DO NOTHING"
    restore = "DELETE FROM hidden_trends WHERE kind = $1 AND subject = $2"
    await tx.execute(hide if is_hidden else restore, kind, str(subject))
