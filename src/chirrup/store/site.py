"""The server's rules, documents and census."""

from collections.abc import Sequence

import msgspec

from chirrup.backends.database import Reader, Transaction
from chirrup.model.accounts import Standing
from chirrup.model.ids import first_id_at
from chirrup.model.posts import Visibility
from chirrup.model.site import WEEK, Census, Document, DocumentKind, Rule
from chirrup.store.table import Table

RULES = Table("rules", Rule)
DOCUMENTS = Table("documents", Document)

_OPEN_POSTS_SINCE = f"""
    FROM posts WHERE account_id = ANY($1) AND id >= $2 AND visibility < {Visibility.PRIVATE}
"""


async def rules(db: Reader) -> list[Rule]:
    return RULES.read(await db.fetch(f"{RULES.select} ORDER BY id"))


async def delete_rule(tx: Transaction, id: int) -> str | None:
    """Returns its text."""
    return next(iter(await tx.column("DELETE FROM rules WHERE id = $1 RETURNING text", id)), None)


async def versions(db: Reader, kind: DocumentKind) -> list[Document]:
    """The newest first."""
    sql = f"{DOCUMENTS.select} WHERE kind = $1 ORDER BY id DESC"
    return DOCUMENTS.read(await db.fetch(sql, kind.value))


async def census(db: Reader) -> Census:
    bodies = await db.column("SELECT body FROM census")
    return msgspec.json.decode(bodies[0], type=Census) if bodies else Census()


async def save_census(tx: Transaction, taken: Census) -> None:
    await tx.execute(
        "INSERT INTO census (id, body) VALUES (0, $1) ON CONFLICT (id) DO UPDATE SET body = $1",
        msgspec.json.encode(taken).decode(),
    )


async def active_accounts_after(db: Reader, id: int, limit: int) -> list[int]:
    sql = f"SELECT id FROM accounts WHERE id > $1 AND standing = {Standing.ACTIVE}"
    return await db.column(f"{sql} ORDER BY id LIMIT $2", id, limit)


async def posts_by_week(
    db: Reader, account_ids: Sequence[int], since: int
) -> list[tuple[int, int, int]]:
    """Whole weeks after `since`, an account, and how many public or unlisted posts it made."""
    return await db.fetch(
        f"SELECT (id - $2) / {first_id_at(WEEK)}, account_id, COUNT(*) {_OPEN_POSTS_SINCE} "
        "GROUP BY 1, 2",
        account_ids,
        first_id_at(since),
    )
