"""Keeping a tag, a post or a link out of the trends."""

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.trends import Subject, TrendKind
from chirrup.reads.trends import BOARDS
from chirrup.store import trends as store


async def set_hidden(core: Core, kind: TrendKind, subject: Subject, *, is_hidden: bool) -> None:
    """It need not be trending yet."""

    async def work(tx: Transaction) -> None:
        await store.set_hidden(tx, kind, subject, is_hidden)
        tx.expire(BOARDS, int(kind))

    await core.write(0, work)
