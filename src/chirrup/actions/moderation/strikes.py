"""Telling an account what was done to it."""

from chirrup.backends.database import Transaction
from chirrup.model.events.moderation import Struck
from chirrup.model.strikes import Action, Strike
from chirrup.store.moderation.strikes import STRIKES


async def add_strike(
    tx: Transaction, staff_id: int, account_id: int, action: Action, text: str, post_id: int = 0
) -> Strike:
    strike = Strike(tx.new_id(), account_id, action, text, post_id, staff_id)
    await STRIKES.insert(tx, strike)
    tx.emit(Struck(account_id, strike.id))
    return strike
