"""Keyword filters. A filter is one row, with its keywords and posts inside."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.filters import Filter
from chirrup.store.table import Table

FILTERS = Table("filters", Filter, as_json=("context", "keywords", "posts"))


async def owned_by(db: Reader, account_ids: Sequence[int]) -> list[Filter]:
    sql = f"{FILTERS.select} WHERE account_id = ANY($1) ORDER BY account_id, id"
    return FILTERS.read(await db.fetch(sql, account_ids))


async def replace(
    tx: Transaction, account_id: int, old_ids: Sequence[int], new: Sequence[Filter]
) -> None:
    sql = "DELETE FROM filters WHERE account_id = $1 AND id = ANY($2)"
    await tx.execute(sql, account_id, old_ids)
    for filter in new:
        await FILTERS.insert(tx, filter)
