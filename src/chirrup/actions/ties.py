"""Makes and ends one relation, with all that is counted, cached and announced about it."""

from collections.abc import Awaitable, Callable, Sequence

from chirrup.actions.lists import leave_lists
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.counters import Counter
from chirrup.model.errors import Forbidden, NotFound
from chirrup.model.events.accounts import Related, Unrelated
from chirrup.model.relations import Relation, Tie
from chirrup.reads.accounts import ACCOUNTS, active_account
from chirrup.reads.viewers import VIEWERS
from chirrup.store import relations as store
from chirrup.timelines.streams import INBOX

Link = tuple[int, Tie, int]  # the account, the kind and the target


async def tie(tx: Transaction, relation: Relation) -> bool:
    """False if it was there already."""
    if not await store.RELATIONS.insert(tx, relation):
        return False
    _note_change(tx, relation, +1)
    tx.emit(Related(relation.kind, relation.account_id, relation.target_id))
    return True


async def untie(tx: Transaction, account_id: int, kind: Tie, target_id: int) -> Relation | None:
    """What rests on a follow ends with it."""
    relation = await store.delete(tx, account_id, kind, target_id)
    if relation:
        _note_change(tx, relation, -1)
        tx.emit(Unrelated(kind, account_id, target_id, relation.id))
        if kind == Tie.FOLLOW:
            await leave_lists(tx, account_id, target_id)
            await untie(tx, account_id, Tie.ENDORSE, target_id)
    return relation


async def write_pair(
    core: Core, account_id: int, other_id: int, work: Callable[[Transaction], Awaitable[object]]
) -> object:
    """A write during which nothing else changes how the two accounts stand."""

    async def locked(tx: Transaction) -> object:
        await tx.lock(account_id, other_id)
        return await work(tx)

    return await core.write(account_id, locked)


async def undo(core: Core, account_id: int, other_id: int, links: Sequence[Link]) -> None:
    """Also if the other is no longer active. With nothing to undo, it is then not found."""

    async def work(tx: Transaction) -> bool:
        is_changed = any([await untie(tx, *link) for link in links])
        if not is_changed:
            refresh_pair(tx, account_id, other_id)
        return is_changed

    if not await write_pair(core, account_id, other_id, work) and not await core.load_one(
        ACCOUNTS, other_id
    ):
        raise NotFound


def refresh_pair(tx: Transaction, account_id: int, other_id: int) -> None:
    """For a repeat that finds nothing to do: the first try may have failed after its commit."""
    tx.expire(VIEWERS, account_id)
    tx.expire(VIEWERS, other_id)


async def check_other(core: Core, account_id: int, target_id: int, verb: str) -> None:
    await active_account(core, target_id)
    if target_id == account_id:
        raise Forbidden(f"You cannot {verb} yourself")


def _note_change(tx: Transaction, relation: Relation, change: int) -> None:
    account_id, kind, target_id = relation.account_id, relation.kind, relation.target_id
    if kind in (Tie.FOLLOW, Tie.BLOCK, Tie.MUTE):
        tx.expire(VIEWERS, account_id)
    if kind == Tie.BLOCK:
        tx.expire(VIEWERS, target_id)
    elif kind == Tie.FOLLOW:
        tx.count(account_id, Counter.FOLLOWING, change)
        tx.count(target_id, Counter.FOLLOWERS, change)
        tx.expire(ACCOUNTS, account_id)
        tx.expire(ACCOUNTS, target_id)
        tx.expire(INBOX.windows, account_id)
