"""Lists and their members."""

from collections.abc import Sequence

from chirrup.backends.database import Reader, Transaction
from chirrup.model.lists import AccountList, ListView
from chirrup.store.table import Table

LISTS = Table("lists", AccountList)


async def with_members(db: Reader, id: int) -> ListView | None:
    rows = await db.fetch(f"SELECT {LISTS.columns}, account_id FROM lists WHERE id = $1", id)
    for view, owner_id in LISTS.read_with_extra(ListView, rows):
        sql = "SELECT member_id FROM list_members WHERE account_id = $1 AND list_id = $2"
        view.members = frozenset(await db.column(sql, owner_id, id))
        return view
    return None


async def owned_by(db: Reader, account_id: int) -> list[AccountList]:
    sql = f"{LISTS.select} WHERE account_id = $1 ORDER BY id"
    return LISTS.read(await db.fetch(sql, account_id))


async def holding(db: Reader, account_id: int, member_id: int) -> list[AccountList]:
    rows = await db.fetch(
        f"""{LISTS.select} WHERE id IN (
            SELECT list_id FROM list_members WHERE member_id = $2 AND account_id = $1)
        ORDER BY id""",
        account_id,
        member_id,
    )
    return LISTS.read(rows)


async def delete(tx: Transaction, account_id: int, id: int) -> None:
    await tx.execute("DELETE FROM lists WHERE id = $1", id)
    await tx.execute(
        "DELETE FROM list_members WHERE account_id = $1 AND list_id = $2", account_id, id
    )


async def add_members(tx: Transaction, account_id: int, id: int, member_ids: Sequence[int]) -> None:
    await tx.execute_many(
        """INSERT INTO list_members (account_id, list_id, member_id) VALUES ($1, $2, $3)
        ON CONFLICT DO NOTHING""",
        [(account_id, id, member_id) for member_id in member_ids],
    )


async def remove_members(
    tx: Transaction, account_id: int, id: int, member_ids: Sequence[int]
) -> None:
    await tx.execute(
        "DELETE FROM list_members WHERE account_id = $1 AND list_id = $2 AND member_id = ANY($3)",
        account_id,
        id,
        member_ids,
    )


async def remove_from_all(tx: Transaction, account_id: int, member_id: int) -> list[int]:
    """The lists that held the member."""
    return await tx.column(
        "DELETE FROM list_members WHERE member_id = $2 AND account_id = $1 RETURNING list_id",
        account_id,
        member_id,
    )
