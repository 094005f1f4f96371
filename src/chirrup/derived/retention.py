"""Removes what has expired, and bounds what nobody would delete. docs/hosting.md has the list."""

import asyncio
import logging
from functools import partial

from chirrup.actions import relations
from chirrup.actions.posts import IDEMPOTENCY_SPAN
from chirrup.actions.security.oauth import CODE_LIFETIME, note_revoked
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.derived.expiry import ROWS, drop_below
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.notifications import ID_SCALE
from chirrup.store import oauth, posts
from chirrup.store import retention as store

NOTIFICATION_SPAN = 90 * clock.DAY
NOTIFICATIONS_KEPT = 1000  # of each account's, however old
UNUSED_APP_SPAN = 30 * clock.DAY
APP_TOKENS_KEPT = 10_000  # every device may share one app, and holds such a token to sign up
FAILURE_SPAN = 30 * clock.DAY

_HOUR_SECONDS = 3600
_ACCOUNTS = 50
_PAUSE_SECONDS = 0.02  # so that no request waits behind the walk

log = logging.getLogger(__name__)


@job(every_seconds=600)
async def drop_expired_keys(core: Core) -> None:
    now = clock.now()
    await core.write(0, lambda tx: oauth.delete_grants_below(tx, first_id_at(now - CODE_LIFETIME)))
    await drop_below(core, posts.delete_keys_below, first_id_at(now - IDEMPOTENCY_SPAN))


@job(every_seconds=600)
async def drop_ended_mutes(core: Core) -> None:
    await relations.drop_ended_mutes(core)


@job(every_seconds=3 * _HOUR_SECONDS)
async def drop_old_notifications(core: Core) -> None:
    old = first_id_at(clock.now() - NOTIFICATION_SPAN) // ID_SCALE
    ids = [0]
    while ids := await store.account_ids_after(core.db, ids[-1], _ACCOUNTS):
        for id, surplus in await store.notifications_past(core.db, ids, old, NOTIFICATIONS_KEPT):
            await drop_below(core, partial(store.delete_notifications, id), min(old, surplus + 1))
        if len(ids) == _ACCOUNTS:
            await asyncio.sleep(_PAUSE_SECONDS)


@job(every_seconds=_HOUR_SECONDS)
async def drop_unused_apps(core: Core) -> None:
    await drop_below(core, store.delete_unused_apps, first_id_at(clock.now() - UNUSED_APP_SPAN))


@job(every_seconds=_HOUR_SECONDS)
async def drop_surplus_app_tokens(core: Core) -> None:
    async def work(tx: Transaction) -> None:
        for digest in digests:
            await oauth.delete_token(tx, digest)
            note_revoked(tx, digest)

    while digests := await store.surplus_app_tokens(core.db, APP_TOKENS_KEPT, ROWS):
        await core.write(0, work)


@job(every_seconds=_HOUR_SECONDS)
async def drop_old_failures(core: Core) -> None:
    below = first_id_at(clock.now() - FAILURE_SPAN)
    if count := await core.write(0, lambda tx: store.delete_failures(tx, below)):
        log.warning("Gave up on %d old events that were set aside. Run `chirrup verify`.", count)
