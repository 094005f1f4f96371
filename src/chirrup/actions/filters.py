"""Changing one's keyword filters."""

from collections.abc import Callable
from typing import TypeVar

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.events.accounts import FiltersChanged
from chirrup.model.filter_book import FilterDraft
from chirrup.reads.viewers import VIEWERS
from chirrup.store import filters as store

T = TypeVar("T")


async def edit_filters(core: Core, account_id: int, edit: Callable[[FilterDraft], T]) -> T:
    """Stores all that `edit` does to the draft, or nothing if it refuses."""

    async def work(tx: Transaction) -> T:
        await tx.lock(account_id)
        before = {filter.id: filter for filter in await store.owned_by(tx, [account_id])}
        draft = FilterDraft(account_id, before.values(), tx.new_id)
        result = edit(draft)
        draft.check_limits()
        after = draft.filters
        if changed := [id for id in before | after if before.get(id) != after.get(id)]:
            await store.replace(
                tx, account_id, changed, [after[id] for id in changed if id in after]
            )
            tx.expire(VIEWERS, account_id)
            tx.emit(FiltersChanged(account_id))
        return result

    return await core.write(account_id, work)
