"""Telling an account what was done to it, and taking that back."""

from chirrup.actions.moderation.restraints import RESTRAINTS, set_restraint
from chirrup.backends.database import Transaction
from chirrup.model import clock
from chirrup.model.accounts import Account
from chirrup.model.events.moderation import Struck
from chirrup.model.moderation.strikes import Action, Appeal, Strike
from chirrup.store.moderation import strikes as store


async def add_strike(
    tx: Transaction, staff_id: int, account_id: int, action: Action, text: str, post_id: int = 0
) -> Strike:
    strike = Strike(tx.new_id(), account_id, action, text, post_id, staff_id)
    await store.STRIKES.insert(tx, strike)
    tx.emit(Struck(account_id, strike.id))
    return strike


async def take_back(tx: Transaction, account: Account, strike: Strike) -> None:
    """Lifts what it did to the account, and so grants its appeal. The post is the caller's."""
    if strike.undone_at:
        return
    strike.undone_at = clock.now()
    if strike.appeal:
        strike.appeal = Appeal.APPROVED
    await store.STRIKES.update(tx, strike, ["undone_at", "appeal"])
    if strike.action in RESTRAINTS and not await store.is_superseded(tx, strike):
        await set_restraint(tx, account, strike.action, is_on=False)
