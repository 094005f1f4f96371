"""Keys that are good for one purpose: links in e-mail, and the steps of a login."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.errors import Invalid
from chirrup.model.oauth import digest, new_secret
from chirrup.model.security import LIFETIMES, Pass, Purpose
from chirrup.store import security as store


class Lapsed(Invalid):
    def __init__(self, message: str = "This link has expired, or has been used") -> None:
        super().__init__(message)


async def issue_pass(
    tx: Transaction, account_id: int, purpose: Purpose, email: str | None = None
) -> str:
    key, expires_at = new_secret(), clock.now() + LIFETIMES[purpose]
    await store.add_pass(tx, Pass(digest(key), account_id, purpose, expires_at, email))
    return key


async def checked_pass(db: Reader, key: str, purpose: Purpose) -> Pass:
    if found := await store.valid_pass(db, digest(key), purpose):
        return found
    raise Lapsed


async def use_pass(tx: Transaction, key: str, purpose: Purpose) -> Pass:
    """Also locks its account."""
    found = await checked_pass(tx, key, purpose)
    await tx.lock(found.account_id)
    if not await store.delete_pass(tx, found.digest):
        raise Lapsed
    return found
