"""Dismissing notifications, choosing a policy, answering requests, and saving markers."""

from collections.abc import Mapping, Sequence

import msgspec

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Conflict
from chirrup.model.events.notifications import RequestsAccepted
from chirrup.model.notifications import Marker, Notification, Policy, State, Verdict
from chirrup.store import markers
from chirrup.store import notifications as store


async def dismiss(core: Core, account_id: int, notifications: Sequence[Notification]) -> None:
    ids = [notification[0] for notification in notifications]
    await core.write(account_id, lambda tx: store.dismiss(tx, account_id, ids))


async def clear(core: Core, account_id: int) -> None:
    await core.write(account_id, lambda tx: store.clear(tx, account_id))


async def change_policy(core: Core, account_id: int, changes: Mapping[str, Verdict]) -> None:
    """It judges the notifications that come from now on."""

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        policy = (await store.policies(tx, [account_id])).get(account_id, Policy(account_id))
        await store.set_policy(tx, msgspec.structs.replace(policy, **changes))

    await core.write(account_id, work)


async def accept_requests(core: Core, account_id: int, sender_ids: Sequence[int]) -> None:
    """Shows what these senders have sent, and lets all that they send from now on through."""

    async def work(tx: Transaction) -> None:
        if waiting := await store.resolve_filtered(tx, account_id, sender_ids, State.SHOWN):
            await store.accept_senders(tx, account_id, list(waiting))
            tx.emit(RequestsAccepted(account_id))

    await core.write(account_id, work)


async def dismiss_requests(core: Core, account_id: int, sender_ids: Sequence[int]) -> None:
    await core.write(
        account_id, lambda tx: store.resolve_filtered(tx, account_id, sender_ids, State.DISMISSED)
    )


async def save_markers(core: Core, account_id: int, positions: Mapping[str, int]) -> list[Marker]:
    """All or none. Of two requests that start from the same version, one is refused."""
    versions = {name: old.version for name, old in (await markers.of(core.db, account_id)).items()}
    saved = [
        Marker(account_id, name, last_read_id, versions.get(name, 0) + 1, clock.now())
        for name, last_read_id in positions.items()
    ]

    async def work(tx: Transaction) -> None:
        for marker in saved:
            if not await markers.save(tx, marker):
                raise Conflict("Another request has just moved this marker. Try again.")

    await core.write(account_id, work)
    return saved
