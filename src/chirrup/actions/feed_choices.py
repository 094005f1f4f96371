"""A reader's say in their ranked feeds. It holds from their next ranking on."""

from msgspec.structs import asdict, astuple, replace

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid
from chirrup.model.ranking import Nudge, Weights
from chirrup.model.viewer import Viewer
from chirrup.ranking.feature_store import READERS
from chirrup.reads.accounts import active_account
from chirrup.store import ranking as store

_LEAST_TOTAL = 0.001


async def set_weights(core: Core, account_id: int, changes: dict[str, float]) -> None:
    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        weights = replace(await store.weights(tx, account_id), **changes)
        if sum(astuple(weights)) < _LEAST_TOTAL:
            raise Invalid(f"The weights must add up to at least {_LEAST_TOTAL}")
        await store.save_weights(tx, account_id, weights)
        tx.expire(READERS, account_id)

    await core.write(account_id, work)


async def reset_weights(core: Core, account_id: int) -> None:
    await set_weights(core, account_id, asdict(Weights()))


async def set_nudge(core: Core, viewer: Viewer, target_id: int, nudge: Nudge | None) -> None:
    target = await active_account(core, target_id)
    if nudge and target_id not in viewer.following:
        raise Invalid(f"Follow @{target.username} first: ranked feeds hold followed accounts only")

    async def work(tx: Transaction) -> None:
        await tx.lock(viewer.id)
        await store.save_nudge(tx, viewer.id, target_id, nudge)
        tx.expire(READERS, viewer.id)

    await core.write(viewer.id, work)
