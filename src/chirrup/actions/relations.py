"""Blocking, muting, endorsing and keeping notes. Each can be repeated."""

from functools import partial

from chirrup.actions.ties import check_other, refresh_pair, tie, undo, untie, write_pair
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Invalid
from chirrup.model.events.accounts import Related
from chirrup.model.lengths import check_length
from chirrup.model.relations import MAX_PRIVATE_NOTE, Relation, Tie
from chirrup.model.text import count_characters
from chirrup.reads.accounts import ACCOUNTS, active_account
from chirrup.reads.viewers import VIEWERS
from chirrup.store import notes
from chirrup.store import relations as store

_MUTES_PER_BATCH = 50


async def block(core: Core, account_id: int, target_id: int) -> None:
    await check_other(core, account_id, target_id, "block")

    async def work(tx: Transaction) -> None:
        if await tie(tx, Relation(account_id, Tie.BLOCK, target_id, tx.new_id())):
            for kind in (Tie.FOLLOW, Tie.REQUEST):
                await untie(tx, account_id, kind, target_id)
                await untie(tx, target_id, kind, account_id)
        else:
            refresh_pair(tx, account_id, target_id)

    await write_pair(core, account_id, target_id, work)


async def unblock(core: Core, account_id: int, target_id: int) -> None:
    await undo(core, account_id, target_id, [(account_id, Tie.BLOCK, target_id)])


async def mute(
    core: Core, account_id: int, target_id: int, *, notifications: bool = True, seconds: int = 0
) -> None:
    await check_other(core, account_id, target_id, "mute")
    expires_at = clock.now() + seconds * clock.SECOND if seconds else None

    async def work(tx: Transaction) -> None:
        relation = Relation(account_id, Tie.MUTE, target_id, tx.new_id())
        relation.notify, relation.expires_at = not notifications, expires_at
        if not await tie(tx, relation):
            await store.set_options(tx, relation)
            tx.expire(VIEWERS, account_id)
            tx.emit(Related(Tie.MUTE, account_id, target_id))  # the old one may have run out

    await write_pair(core, account_id, target_id, work)


async def unmute(core: Core, account_id: int, target_id: int) -> None:
    await undo(core, account_id, target_id, [(account_id, Tie.MUTE, target_id)])


async def drop_ended_mutes(core: Core) -> None:
    """Only housekeeping: every read already passes over a mute whose time is up."""
    now = clock.now()

    async def work(pairs: list[tuple[int, int]], tx: Transaction) -> None:
        await tx.lock(*{account_id for account_id, _ in pairs})
        still_ended = await store.ended_mutes(tx, now, _MUTES_PER_BATCH)
        for account_id, target_id in set(pairs).intersection(still_ended):
            await untie(tx, account_id, Tie.MUTE, target_id)

    while pairs := await store.ended_mutes(core.db, now, _MUTES_PER_BATCH):
        await core.write(0, partial(work, pairs))


async def endorse(core: Core, account_id: int, target_id: int) -> None:
    await active_account(core, target_id)

    async def work(tx: Transaction) -> None:
        if not await store.targets_among(tx, account_id, Tie.FOLLOW, [target_id]):
            raise Invalid("You can feature only accounts that you follow")
        await tie(tx, Relation(account_id, Tie.ENDORSE, target_id, tx.new_id()))

    await write_pair(core, account_id, target_id, work)


async def unendorse(core: Core, account_id: int, target_id: int) -> None:
    await undo(core, account_id, target_id, [(account_id, Tie.ENDORSE, target_id)])


async def set_note(core: Core, account_id: int, target_id: int, note: str) -> None:
    """A blank note takes the old one away, also from an account that is no longer active."""
    if note.strip():
        check_length("Note", note, count_characters(note), MAX_PRIVATE_NOTE)
        await active_account(core, target_id)
        await core.write(account_id, lambda tx: notes.put(tx, account_id, target_id, note))
    elif not await core.write(account_id, lambda tx: notes.delete(tx, account_id, target_id)):
        await active_account(core, target_id)


async def dismiss_suggestion(core: Core, account_id: int, target_id: int) -> None:
    async def work(tx: Transaction) -> None:
        await tie(tx, Relation(account_id, Tie.DISMISS, target_id, tx.new_id()))

    if await core.load_one(ACCOUNTS, target_id):
        await core.write(account_id, work)
