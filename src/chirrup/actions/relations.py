"""Following, blocking and muting. Each can be repeated, and counts only real changes."""

from collections.abc import Sequence

import msgspec

from chirrup.actions.lists import leave_lists
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.counters import Counter
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.events.accounts import Related, Unrelated
from chirrup.model.relations import Relation, Tie
from chirrup.reads.accounts import ACCOUNTS, active_account
from chirrup.reads.viewers import VIEWERS
from chirrup.store import relations as store
from chirrup.timelines.streams import INBOX


async def follow(
    core: Core,
    account_id: int,
    target_id: int,
    *,
    show_boosts: bool | None = None,
    notify: bool | None = None,
    languages: Sequence[str] | None = None,
) -> None:
    """An option left as None keeps what an existing follow has."""
    await _check_other(core, account_id, target_id, "follow")
    options: dict[str, object] = {}
    if show_boosts is not None:
        options["hide_boosts"] = not show_boosts
    if notify is not None:
        options["notify"] = notify
    if languages is not None:
        options["languages"] = ",".join(languages) or None

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id, target_id)
        existing = await store.between(tx, account_id, [target_id])
        if any(relation.kind == Tie.BLOCK for relation in existing):
            raise Forbidden("This action is not allowed")
        for relation in existing:
            if relation.account_id == account_id and relation.kind == Tie.FOLLOW:
                await store.set_options(tx, msgspec.structs.replace(relation, **options))
                tx.expire(VIEWERS, account_id)
                return
        limit = core.settings.max_follows
        if await store.count_following_and_requested(tx, account_id) >= limit:
            raise Invalid(f"You cannot follow more than {limit} accounts")
        relation = Relation(account_id, Tie.FOLLOW, target_id, tx.new_id())
        await tie(tx, msgspec.structs.replace(relation, **options))

    await core.write(account_id, work)


async def unfollow(core: Core, account_id: int, target_id: int) -> None:
    await _undo(core, account_id, Tie.FOLLOW, target_id)


async def block(core: Core, account_id: int, target_id: int) -> None:
    await _check_other(core, account_id, target_id, "block")

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id, target_id)
        if await tie(tx, Relation(account_id, Tie.BLOCK, target_id, tx.new_id())):
            await untie(tx, account_id, Tie.FOLLOW, target_id)
            await untie(tx, target_id, Tie.FOLLOW, account_id)

    await core.write(account_id, work)


async def unblock(core: Core, account_id: int, target_id: int) -> None:
    await _undo(core, account_id, Tie.BLOCK, target_id)


async def mute(
    core: Core, account_id: int, target_id: int, *, notifications: bool = True, seconds: int = 0
) -> None:
    await _check_other(core, account_id, target_id, "mute")
    expires_at = clock.now() + seconds * clock.SECOND if seconds else None

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id, target_id)
        relation = Relation(account_id, Tie.MUTE, target_id, tx.new_id())
        relation.notify, relation.expires_at = not notifications, expires_at
        if not await tie(tx, relation):
            await store.set_options(tx, relation)
            tx.expire(VIEWERS, account_id)

    await core.write(account_id, work)


async def unmute(core: Core, account_id: int, target_id: int) -> None:
    await _undo(core, account_id, Tie.MUTE, target_id)


async def tie(tx: Transaction, relation: Relation) -> bool:
    """False if it was there already."""
    if not await store.RELATIONS.insert(tx, relation):
        return False
    _note_change(tx, relation, +1)
    tx.emit(Related(relation.kind, relation.account_id, relation.target_id))
    return True


async def untie(tx: Transaction, account_id: int, kind: Tie, target_id: int) -> Relation | None:
    relation = await store.delete(tx, account_id, kind, target_id)
    if relation:
        _note_change(tx, relation, -1)
        tx.emit(Unrelated(kind, account_id, target_id))
        if kind == Tie.FOLLOW:
            await leave_lists(tx, account_id, target_id)
    return relation


def _note_change(tx: Transaction, relation: Relation, change: int) -> None:
    account_id, target_id = relation.account_id, relation.target_id
    tx.expire(VIEWERS, account_id)
    if relation.kind == Tie.BLOCK:
        tx.expire(VIEWERS, target_id)
    elif relation.kind == Tie.FOLLOW:
        tx.count(account_id, Counter.FOLLOWING, change)
        tx.count(target_id, Counter.FOLLOWERS, change)
        tx.expire(ACCOUNTS, account_id)
        tx.expire(ACCOUNTS, target_id)
        tx.expire(INBOX.windows, account_id)


async def _undo(core: Core, account_id: int, kind: Tie, target_id: int) -> None:
    await active_account(core, target_id)

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id, target_id)
        await untie(tx, account_id, kind, target_id)

    await core.write(account_id, work)


async def _check_other(core: Core, account_id: int, target_id: int, verb: str) -> None:
    await active_account(core, target_id)
    if target_id == account_id:
        raise Forbidden(f"You cannot {verb} yourself")
