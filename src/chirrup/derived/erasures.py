"""Finishes the deletion of accounts."""

from chirrup.actions.deletion import erase_rows, finish_erasure
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.store import erasures

# A request or a consumer that was under way at the deletion may still add a row.
_STRAGGLERS = 2 * clock.MINUTE


@job(every_seconds=1)
async def erase_deleted_accounts(core: Core) -> None:
    for account_id, deleted_at in await erasures.under_way(core.db):
        is_overdue = clock.now() > deleted_at + _STRAGGLERS
        if not await erase_rows(core, account_id) and is_overdue:
            await finish_erasure(core, account_id)
