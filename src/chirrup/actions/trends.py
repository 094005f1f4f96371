"""Keeping a tag, a post or a link out of the trends."""

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.cases import SERVER
from chirrup.model.trends import Subject, TrendKind
from chirrup.reads.trends import BOARDS
from chirrup.store import trends as store


async def set_hidden(
    core: Core, kind: TrendKind, subject: Subject, *, is_hidden: bool, staff_id: int = SERVER
) -> None:
    """It need not be trending yet."""

    async def work(tx: Transaction) -> None:
        await store.set_hidden(tx, kind, subject, is_hidden)
        tx.expire(BOARDS, int(kind))
        action = "hide_trend" if is_hidden else "restore_trend"
        await audit(tx, staff_id, action, f"{kind.name.lower()} {subject}")

    await core.write(0, work)
