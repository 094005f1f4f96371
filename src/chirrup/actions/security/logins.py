"""Proving who one is. Every door that takes a password comes through here."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from chirrup.actions.security.passes import Lapsed, checked_pass, issue_pass, use_pass
from chirrup.actions.security.passwords import matches
from chirrup.actions.security.second_factor import has_second_factor, use_code
from chirrup.actions.security.throttling import Attempt, counting_failures
from chirrup.backends.database import Reader, Transaction
from chirrup.core import Core
from chirrup.model import limits
from chirrup.model.addresses import neighbourhood
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.limits import Throttled
from chirrup.model.oauth import digest
from chirrup.model.security import Purpose
from chirrup.store import accounts, security


class WrongLogin(Invalid):
    def __init__(self) -> None:
        super().__init__("That username or password is wrong.")


class Proof(NamedTuple):
    """That someone knew an account's password."""

    account_id: int
    password_hash: str | None


async def proof_of(db: Reader, account_id: int) -> Proof:
    """For someone who has shown who they are in another way."""
    return Proof(account_id, (await security.credentials(db, account_id))[1])


async def check_login(
    core: Core, login: str, password: str, sender: str, browser_key: str = ""
) -> Proof:
    """`login` is a username or an e-mail address. A known and an unknown one fail alike."""
    login = login.strip().removeprefix("@").lower()
    account_id, password_hash = await accounts.login(core.db, login) or (0, None)
    known = await security.valid_pass(core.db, digest(browser_key), Purpose.BROWSER)
    async with counting_failures(core) as attempt:
        if known and known.account_id == account_id:
            await attempt.pay(limits.LOGIN, known.digest)
        else:
            await _pay_as_stranger(attempt, login, sender)
        if not await matches(password_hash, password):
            raise WrongLogin
    return Proof(account_id, password_hash)


async def _pay_as_stranger(attempt: Attempt, login: str, sender: str) -> None:
    """By the name typed, not the account: a shared bucket would link an address to a username."""
    await attempt.pay(limits.LOGIN_FROM_ADDRESS, sender)
    await attempt.pay(limits.LOGIN, (login, sender))
    try:
        await attempt.pay(limits.LOGIN_FROM_ANYWHERE, login)
    except Throttled:
        # Many addresses are guessing. Each network keeps a few tries, the owner's among them.
        await attempt.pay(limits.LOGIN_UNDER_ATTACK, (login, neighbourhood(sender)))


@asynccontextmanager
async def unless_password_changes(core: Core, proof: Proof) -> AsyncIterator[None]:
    """Around making a token, which must not outlive a change of password that it raced with."""
    yield

    async def work(tx: Transaction) -> None:
        await tx.lock(proof.account_id)
        if await proof_of(tx, proof.account_id) != proof:
            raise WrongLogin

    await core.write(proof.account_id, work)


async def begin_second_step(core: Core, proof: Proof) -> str:
    """A key that stands for the password until the code is typed."""
    async with unless_password_changes(core, proof):
        return await _issue(core, proof.account_id, Purpose.SECOND_STEP)


async def finish_second_step(core: Core, key: str, code: str) -> Proof:
    async def work(tx: Transaction) -> Proof:
        return await proof_of(tx, (await use_pass(tx, key, Purpose.SECOND_STEP)).account_id)

    try:
        account_id = (await checked_pass(core.db, key, Purpose.SECOND_STEP)).account_id
        await use_code(core, account_id, code)
        return await core.write(account_id, work)
    except Lapsed:
        raise Lapsed("That took too long. Log in again.") from None


async def remember_browser(core: Core, account_id: int) -> str:
    return await _issue(core, account_id, Purpose.BROWSER)


async def confirm_password(core: Core, account_id: int, token_digest: str, password: str) -> None:
    """A token alone is not enough. Failures count by token, so an app cannot lock the owner out."""
    async with counting_failures(core) as attempt:
        await attempt.pay(limits.PASSWORD_CHECK, token_digest)
        if not await matches((await security.credentials(core.db, account_id))[1], password):
            raise Forbidden("The password is wrong")


async def confirm_identity(
    core: Core, account_id: int, token_digest: str, password: str, code: str
) -> None:
    """The password, and a code if the account has a second factor."""
    await confirm_password(core, account_id, token_digest, password)
    if await has_second_factor(core, account_id):
        if not code:
            raise Forbidden("This account also needs a code from its authenticator app")
        await use_code(core, account_id, code)


async def _issue(core: Core, account_id: int, purpose: Purpose) -> str:
    return await core.write(account_id, lambda tx: issue_pass(tx, account_id, purpose))
