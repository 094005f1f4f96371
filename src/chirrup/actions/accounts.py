"""Making and approving accounts."""

import re

from chirrup.actions.oauth import revoke_tokens_of
from chirrup.actions.passwords import hash_password
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.accounts import Account, Role, Standing, check_username
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.events.accounts import SignedUp
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.viewers import VIEWERS
from chirrup.store import accounts as store

_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,255}")
_MAX_REASON = 420


async def sign_up(core: Core, username: str, email: str, password: str, reason: str = "") -> int:
    """As a visitor does, under the server's rule for registrations."""
    registrations = core.settings.registrations
    if registrations == "closed":
        raise Forbidden("This server is not accepting new accounts")
    if len(reason) > _MAX_REASON:
        raise Invalid(f"Reason is longer than {_MAX_REASON} characters")
    standing = Standing.PENDING if registrations == "approval" else Standing.ACTIVE
    return await create_account(core, username, email, password, standing=standing, reason=reason)


async def create_account(
    core: Core,
    username: str,
    email: str | None = None,
    password: str | None = None,
    *,
    role: Role = Role.MEMBER,
    standing: Standing = Standing.ACTIVE,
    reason: str = "",
) -> int:
    check_username(username)
    if email is not None:
        email = email.strip().lower()
        if not (_EMAIL.fullmatch(email) and email.isprintable()):
            raise Invalid("E-mail address is invalid")
    password_hash = None if password is None else await hash_password(password)

    async def work(tx: Transaction) -> int:
        id = tx.new_id()
        if not await store.ACCOUNTS.insert(tx, Account(id, username, standing, role)):
            raise Invalid("Username has already been taken")
        if not await store.add_credentials(tx, id, email, password_hash, reason):
            raise Invalid("E-mail address has already been taken")
        expire_account(tx, id)
        tx.emit(SignedUp(id))
        return id

    return await core.write(0, work)


async def approve_account(core: Core, account_id: int) -> None:
    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        for account in await store.by_ids(tx, [account_id]):
            if account.standing != Standing.PENDING:
                raise Invalid(f"{account.username} is not waiting for approval")
            account.standing = Standing.ACTIVE
            await store.ACCOUNTS.update(tx, account, ["standing"])
            return expire_account(tx, account_id)
        raise NotFound

    await core.write(account_id, work)


async def set_password(core: Core, account_id: int, password: str) -> None:
    """Whoever had the old password may have made tokens with it, so those end too."""
    password_hash = await hash_password(password)

    async def work(tx: Transaction) -> None:
        await store.set_password_hash(tx, account_id, password_hash)
        await revoke_tokens_of(tx, account_id)

    await core.write(account_id, work)


def expire_account(tx: Transaction, account_id: int) -> None:
    tx.expire(ACCOUNTS, account_id)
    tx.expire(VIEWERS, account_id)
