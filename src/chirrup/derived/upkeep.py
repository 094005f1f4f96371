"""Removes what has expired."""

from chirrup.actions.oauth import CODE_LIFETIME
from chirrup.actions.posts import IDEMPOTENCY_SPAN
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.store import oauth, posts


@job(every_seconds=600)
async def drop_expired_keys(core: Core) -> None:
    async def work(tx: Transaction) -> None:
        await oauth.delete_grants_below(tx, first_id_at(clock.now() - CODE_LIFETIME))
        await posts.delete_keys_below(tx, first_id_at(clock.now() - IDEMPOTENCY_SPAN))

    await core.write(0, work)
