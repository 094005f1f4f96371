"""Reading positions."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model.notifications import Marker
from chirrup.store.table import Table

MARKERS = Table("markers", Marker)


async def of(db: Reader, account_id: int) -> dict[str, Marker]:
    rows = await db.fetch(f"{MARKERS.select} WHERE account_id = $1", account_id)
    return {marker.timeline: marker for marker in MARKERS.read(rows)}


async def save(tx: Transaction, marker: Marker) -> bool:
    """False unless the stored version is the one before."""
    saved = await tx.execute(
        f"""INSERT INTO markers ({MARKERS.columns}) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (account_id, timeline) DO UPDATE
        SET last_read_id = $3, version = $4, updated_at = $5
        WHERE markers.version + 1 = excluded.version""",
        *MARKERS.row(marker),
    )
    return bool(saved)
