"""Removes what has expired."""

from chirrup.actions.posts import IDEMPOTENCY_SPAN
from chirrup.actions.security.oauth import CODE_LIFETIME
from chirrup.core import Core
from chirrup.derived.expiry import drop_below
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.store import oauth, posts


@job(every_seconds=600)
async def drop_expired_keys(core: Core) -> None:
    now = clock.now()
    await core.write(0, lambda tx: oauth.delete_grants_below(tx, first_id_at(now - CODE_LIFETIME)))
    await drop_below(core, posts.delete_keys_below, first_id_at(now - IDEMPOTENCY_SPAN))
