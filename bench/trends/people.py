"""The real posts have no authors, so these stand in."""

from chirrup.model.accounts import Account
from chirrup.model.ids import first_id_at
from chirrup.store.accounts import ACCOUNTS

ACCOUNT_IDS = range(first_id_at(1), first_id_at(50_001), first_id_at(1))


async def add_accounts(core):
    rows = [ACCOUNTS.row(Account(id, f"a{id}")) for id in ACCOUNT_IDS]
    await core.write(0, lambda tx: tx.copy("accounts", ACCOUNTS.fields, rows))
