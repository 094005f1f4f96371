"""The dashboard's history. Every process adds its own share to each row."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model.ids import time_of
from chirrup.model.vitals import KEPT, PEAKS, Vitals
from chirrup.store.table import Table

_VITALS = Table("vitals", Vitals)
_FIGURES = _VITALS.fields[1:]
_MERGED = ", ".join(
    f"""{name} = CASE WHEN vitals.{name} > excluded.{name}
        THEN vitals.{name} ELSE excluded.{name} END"""
    if name in PEAKS
    else f"{name} = vitals.{name} + excluded.{name}"
    for name in _FIGURES
)
_TOTALS = ", ".join(
    f"MAX({name})" if name in PEAKS else f"CAST(SUM({name}) AS BIGINT)" for name in _FIGURES
)
_VALUES = ", ".join(f"${number + 1}" for number in range(len(_VITALS.fields)))


async def add(tx: Transaction, share: Vitals) -> None:
    await tx.execute(
        f"""INSERT INTO vitals ({_VITALS.columns}) VALUES ({_VALUES})
        ON CONFLICT (moment) DO UPDATE SET {_MERGED}""",
        *_VITALS.row(share),
    )
    await tx.execute("DELETE FROM vitals WHERE moment < $1", share.moment - KEPT)


async def history(db: Reader, start: int, step: int, points: int) -> list[Vitals]:
    """One for each step from the start, with zeros where nothing happened."""
    rows = await db.fetch(
        f"""SELECT (moment - $1) / $2, {_TOTALS} FROM vitals
        WHERE moment >= $1 AND moment < $3 GROUP BY 1""",
        start,
        step,
        start + step * points,
    )
    found = {number: figures for number, *figures in rows}
    return [Vitals(start + number * step, *found.get(number, ())) for number in range(points)]


async def consumers(db: Reader, *names: str) -> set[str]:
    """Those of them that have ever run here."""
    return set(await db.column("SELECT consumer FROM offsets WHERE consumer = ANY($1)", names))


async def failure_counts(db: Reader) -> dict[str, int]:
    return dict(await db.fetch("SELECT consumer, COUNT(*) FROM failed_events GROUP BY consumer"))


async def newest_failures(db: Reader, limit: int) -> list[tuple[str, int, str]]:
    """The consumer, time and error of each."""
    sql = "SELECT consumer, event_id, error FROM failed_events ORDER BY event_id DESC LIMIT $1"
    return [(name, time_of(id), error) for name, id, error in await db.fetch(sql, limit)]
