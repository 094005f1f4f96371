"""Changes an account's standing in the store, as moderation would."""

from chirrup.actions.accounts import expire_account
from chirrup.model.accounts import Account, Standing
from chirrup.store.accounts import ACCOUNTS


async def suspend(person):
    account = Account(int(person.id), person.name, Standing.SUSPENDED)

    async def work(tx):
        await ACCOUNTS.update(tx, account, ["standing"])
        expire_account(tx, account.id)

    await person.server.core.write(account.id, work)
