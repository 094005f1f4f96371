"""Time-based one-time codes (RFC 6238), and recovery codes for when the device is lost."""

import hmac
import secrets
import unicodedata
from urllib.parse import urlsplit

import pyotp

from chirrup.actions.mail import warn
from chirrup.actions.security.throttling import counting_failures
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock, limits
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.oauth import digest
from chirrup.model.security import SecondFactor
from chirrup.store import security as store

STEP = 30 * clock.SECOND
RECOVERY_CODES = 10
_DRIFTS = (-1, 0, 1)  # steps by which a device's clock may be off
_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"  # no two look alike; 16 of them hold 79 bits


class WrongCode(Forbidden):
    def __init__(self) -> None:
        super().__init__("That code is wrong, or has been used")


async def has_second_factor(core: Core, account_id: int) -> bool:
    factor = await store.second_factor(core.db, account_id)
    return bool(factor and factor.is_on)


async def begin_second_factor(core: Core, account_id: int) -> str:
    """Returns the secret. Logins ask for nothing until `finish_second_factor`."""
    secret = pyotp.random_base32()

    async def work(tx: Transaction) -> None:
        await tx.lock(account_id)
        if (factor := await store.second_factor(tx, account_id)) and factor.is_on:
            raise Invalid("Two-step login is already on")
        await store.delete_second_factor(tx, account_id)
        await store.FACTORS.insert(tx, SecondFactor(account_id, secret))

    await core.write(account_id, work)
    return secret


def provisioning_uri(core: Core, username: str, secret: str) -> str:
    issuer = (urlsplit(core.settings.url).hostname or "").replace(":", " ")  # which ends the issuer
    return pyotp.TOTP(secret).provisioning_uri(username, issuer_name=issuer)


async def finish_second_factor(core: Core, account_id: int, code: str) -> list[str]:
    """Returns the recovery codes, which are kept only as digests."""

    async def work(tx: Transaction) -> list[str]:
        await tx.lock(account_id)
        factor = await store.second_factor(tx, account_id)
        if not factor or factor.is_on:
            raise Invalid("Two-step login is not being set up")
        if not await _use_timed_code(tx, factor, _plain(code)):
            raise WrongCode
        await warn(tx, core.settings, account_id, "Two-step login was switched on")
        return await _replace_recovery_codes(tx, account_id)

    async with counting_failures(core) as attempt:
        await attempt.pay(limits.SECOND_FACTOR, account_id)
        return await core.write(account_id, work)


async def use_code(core: Core, account_id: int, code: str) -> None:
    """A timed code or a recovery code. Each works once. Call it only after the password."""
    code = _plain(code)

    async def work(tx: Transaction) -> bool:
        factor = await store.second_factor(tx, account_id)
        if not factor or not factor.is_on:
            return False
        is_timed = await _use_timed_code(tx, factor, code)
        return is_timed or await store.use_recovery_code(tx, account_id, digest(code))

    async with counting_failures(core) as attempt:
        # Whoever stole the password can empty this bucket, so a new password gets a new one.
        _, password_hash = await store.credentials(core.db, account_id)
        await attempt.pay(limits.SECOND_FACTOR, (account_id, password_hash))
        if not await core.write(account_id, work):
            raise WrongCode


async def renew_recovery_codes(core: Core, account_id: int) -> list[str]:
    if not await has_second_factor(core, account_id):
        raise Invalid("Two-step login is off")
    return await core.write(account_id, lambda tx: _replace_recovery_codes(tx, account_id))


async def end_second_factor(core: Core, account_id: int) -> None:
    async def work(tx: Transaction) -> None:
        if (factor := await store.second_factor(tx, account_id)) and factor.is_on:
            await warn(tx, core.settings, account_id, "Two-step login was switched off")
        await store.delete_second_factor(tx, account_id)

    await core.write(account_id, work)


async def _use_timed_code(tx: Transaction, factor: SecondFactor, code: str) -> bool:
    generator, now = pyotp.TOTP(factor.secret), clock.now() // STEP
    for drift in _DRIFTS:
        if hmac.compare_digest(generator.generate_otp(now + drift).encode(), code.encode()):
            return await store.use_step(tx, factor, now + drift)
    return False


async def _replace_recovery_codes(tx: Transaction, account_id: int) -> list[str]:
    codes = [
        "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(4))
        for _ in range(RECOVERY_CODES)
    ]
    await store.set_recovery_codes(tx, account_id, [digest(_plain(code)) for code in codes])
    return codes


def _plain(code: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code[:100]))).lower()
