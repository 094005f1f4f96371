"""Makes notifications from the log, with a fixed number of statements for each batch."""

from collections.abc import Sequence

from chirrup.backends.database import Transaction, Work
from chirrup.core import Core
from chirrup.derived.crowds import thin_out
from chirrup.derived.expiry import drop_below
from chirrup.derived.letters import write_letters
from chirrup.derived.notices import News, news_in
from chirrup.derived.registry import consumer, job
from chirrup.derived.unwanted_notices import screen
from chirrup.model import clock
from chirrup.model.events.base import Entry
from chirrup.model.events.notifications import Notified
from chirrup.model.ids import first_id_at
from chirrup.model.notifications import DAY_OF_IDS, ID_SCALE, Notice, State
from chirrup.store import notifying as store

# Partitions take turns to write, so that each account's ids rise in the order of their commits
# and a client that polls misses none. No account or post has this id.
_TURN = 1


@consumer("notifications")
async def notify(core: Core, entries: Sequence[Entry]) -> Work[None] | None:
    news = await news_in(core, entries)
    notices = await screen(core, await _first_time(core, news))
    if not (notices or news.undone or news.deleted or news.decisions):
        return None

    async def work(tx: Transaction) -> None:
        await tx.lock(_TURN)
        if notices and (ringing := await thin_out(tx, notices)):
            await _record(tx, ringing)
        if news.undone:
            await store.note_undone(tx, [(*deed, id) for deed, id in news.undone.items()])
        for account_id, post_ids in news.deleted.items():
            await store.remove_about(tx, account_id, post_ids)
        if news.decisions:
            await write_letters(tx, core.settings, news.decisions)

    return work


@job(every_seconds=3600)
async def forget_undone(core: Core) -> None:
    await drop_below(core, store.forget_undone_below, first_id_at(clock.now()) - DAY_OF_IDS)


async def _first_time(core: Core, news: News) -> list[Notice]:
    """Leaves out what was taken back less than a day before, and is now done again."""
    notices = news.notices
    if not notices:
        return notices
    rows = await store.undone(
        core.db,
        list({each.actor_id for each in notices}),
        list({each.post_id or each.account_id for each in notices}),
    )
    if not (rows or news.undone):
        return notices
    quiet_until = {row[:3]: row[3] + DAY_OF_IDS for row in rows}

    def is_again(notice: Notice) -> bool:
        deed, id = (
            (notice.actor_id, notice.post_id or notice.account_id, notice.kind),
            notice.event_id,
        )
        return id < quiet_until.get(deed, 0) or 0 < id - news.undone.get(deed, id) < DAY_OF_IDS

    return [notice for notice in notices if not is_again(notice)]


async def _record(tx: Transaction, notices: list[Notice]) -> None:
    """`notices` are in the order of their events.

    A row's id is never below its event's, so an event that was handled before finds its row
    among the few that are as new as itself.
    """
    newest: dict[int, int] = {}
    cleared: dict[int, int] = {}
    made: dict[tuple[int, ...], int] = {}
    account_ids = list({notice.account_id for notice in notices})
    for account_id, id, *about, state in sorted(
        await store.since(tx, account_ids, notices[0].event_id // ID_SCALE)
    ):
        newest[account_id] = made[account_id, *about] = id
        if state == State.CLEARED:
            cleared[account_id] = id
    rows = []
    for notice in notices:
        account_id, kind, actor_id = notice.account_id, notice.kind, notice.actor_id
        id = notice.event_id // ID_SCALE
        key = (account_id, kind, actor_id, notice.post_id)
        if account_id in newest and id <= newest[account_id]:
            if id <= made.get(key, 0) or id <= cleared.get(account_id, 0):
                continue
            id = newest[account_id] + 1
        newest[account_id] = made[key] = id
        rows.append((account_id, id, kind, actor_id, notice.post_id, notice.state))
    await store.add(tx, rows)
    if shown := [row for row in rows if not row[5]]:
        tx.emit(Notified([row[0] for row in shown], [row[1] for row in shown]))
