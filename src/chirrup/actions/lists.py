"""Making lists, and choosing their members."""

from collections.abc import Sequence
from typing import Any

import msgspec

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.events.accounts import SourcesChanged
from chirrup.model.labels import checked_label
from chirrup.model.lists import MAX_LISTS, MAX_TITLE, AccountList, RepliesPolicy
from chirrup.model.relations import Tie
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.lists import LISTS
from chirrup.reads.viewers import VIEWERS
from chirrup.store import lists as store
from chirrup.store import relations


async def create_list(
    core: Core, account_id: int, title: str, replies_policy: RepliesPolicy, *, is_exclusive: bool
) -> AccountList:
    title = checked_label("Title", title, MAX_TITLE)

    async def work(tx: Transaction) -> AccountList:
        await tx.lock(account_id)
        if len(await store.owned_by(tx, account_id)) >= MAX_LISTS:
            raise Invalid(f"You cannot have more than {MAX_LISTS} lists")
        created = AccountList(tx.new_id(), account_id, title, replies_policy, is_exclusive)
        await store.LISTS.insert(tx, created)
        tx.expire(LISTS, created.id)
        return created

    return await core.write(account_id, work)


async def update_list(core: Core, account_id: int, id: int, **given: Any) -> AccountList:
    """`given` names fields of `AccountList`. One that is None stays as it is."""
    changes = {name: value for name, value in given.items() if value is not None}
    if "title" in changes:
        changes["title"] = checked_label("Title", changes["title"], MAX_TITLE)

    async def work(tx: Transaction) -> AccountList:
        updated = msgspec.structs.replace(await _open(tx, account_id, id), **changes)
        if changes:
            await store.LISTS.update(tx, updated, list(changes))
        return updated

    return await core.write(account_id, work)


async def delete_list(core: Core, account_id: int, id: int) -> None:
    async def work(tx: Transaction) -> None:
        await _open(tx, account_id, id)
        await store.delete(tx, account_id, id)

    await core.write(account_id, work)


async def add_members(core: Core, account_id: int, id: int, member_ids: Sequence[int]) -> None:
    """All or none. Each is someone that the owner follows, or the owner."""
    accounts = await core.load(ACCOUNTS, member_ids)

    async def work(tx: Transaction) -> None:
        await _open(tx, account_id, id)
        followed = set(await relations.targets_among(tx, account_id, Tie.FOLLOW, member_ids))
        for member_id in member_ids:
            if member_id not in accounts:
                raise NotFound
            if member_id != account_id and member_id not in followed:
                raise Invalid(
                    f"Follow @{accounts[member_id].username} first, to add them to a list"
                )
        await store.add_members(tx, account_id, id, member_ids)

    await core.write(account_id, work)


async def remove_members(core: Core, account_id: int, id: int, member_ids: Sequence[int]) -> None:
    async def work(tx: Transaction) -> None:
        await _open(tx, account_id, id)
        await store.remove_members(tx, account_id, id, member_ids)

    await core.write(account_id, work)


async def leave_lists(tx: Transaction, account_id: int, member_id: int) -> None:
    """When a follow ends. The caller holds the owner's lock."""
    if ids := await store.remove_from_all(tx, account_id, member_id):
        _note_change(tx, account_id, ids)


async def _open(tx: Transaction, account_id: int, id: int) -> AccountList:
    """The list, about to change. An unfollow takes the same lock, so none slips in between."""
    await tx.lock(account_id)
    for found in await store.owned_by(tx, account_id):
        if found.id == id:
            _note_change(tx, account_id, [id])
            return found
    raise NotFound


def _note_change(tx: Transaction, account_id: int, ids: Sequence[int]) -> None:
    for id in ids:
        tx.expire(LISTS, id)
    tx.expire(VIEWERS, account_id)
    tx.emit(SourcesChanged(account_id))
