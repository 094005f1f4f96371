"""Suspending an account hides it and all that it made, and shuts it out. Nothing is erased."""

from chirrup.actions.accounts import expire_account
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.accounts import Standing
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.events.accounts import StandingChanged
from chirrup.store import accounts as store


async def suspend_account(core: Core, account_id: int) -> None:
    await _change_standing(core, account_id, Standing.SUSPENDED)


async def restore_account(core: Core, account_id: int) -> None:
    await _change_standing(core, account_id, Standing.ACTIVE)


async def _change_standing(core: Core, account_id: int, standing: Standing) -> None:
    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        account = next(iter(await store.by_ids(tx, [account_id])), None)
        if account is None or account.standing == Standing.DELETED:
            raise NotFound
        if account.standing == Standing.PENDING:
            raise Invalid(f"{account.username} is still waiting for approval")
        if account.standing != standing:
            account.standing = standing
            await store.ACCOUNTS.update(tx, account, ["standing"])
            expire_account(tx, account_id)
            tx.emit(StandingChanged(account_id, standing))

    await core.write(account_id, work)
