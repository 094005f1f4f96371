"""Removes keys that have expired, and sign-ups that were never confirmed."""

from functools import partial

from chirrup.actions.accounts import forget_sign_up
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.accounts import Standing
from chirrup.model.ids import first_id_at
from chirrup.store import accounts, security

TIME_TO_CONFIRM = 7 * clock.DAY
_BATCH = 1000


@job(every_seconds=600)
async def drop_lapsed(core: Core) -> None:
    await core.write(0, security.delete_expired_passes)
    too_old = first_id_at(clock.now() - TIME_TO_CONFIRM)
    for account_id in await security.unconfirmed_below(core.db, too_old, _BATCH):
        await core.write(account_id, partial(_forget, account_id=account_id))


async def _forget(tx: Transaction, account_id: int) -> None:
    await tx.lock(account_id)
    for account in await accounts.by_ids(tx, [account_id]):
        if account.standing == Standing.UNCONFIRMED:
            await forget_sign_up(tx, account_id)
