"""The earlier versions of edited posts."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model.posts import Revision
from chirrup.store.table import Table

REVISIONS = Table("revisions", Revision, as_json=("mentions", "poll", "attachments"))


async def of_post(db: Reader, post_id: int) -> list[Revision]:
    sql = f"{REVISIONS.select} WHERE post_id = $1 ORDER BY number"
    return REVISIONS.read(await db.fetch(sql, post_id))


async def count(db: Reader, post_id: int) -> int:
    [found] = await db.column("SELECT COUNT(*) FROM revisions WHERE post_id = $1", post_id)
    return int(found)


async def delete(tx: Transaction, post_id: int) -> None:
    await tx.execute("DELETE FROM revisions WHERE post_id = $1", post_id)
