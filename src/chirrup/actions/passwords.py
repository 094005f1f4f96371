"""Argon2 passwords. Hashing takes tens of milliseconds, so it runs off the event loop."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from chirrup.core import Core
from chirrup.model.errors import Invalid
from chirrup.store import accounts as store

MIN_PASSWORD = 8
MAX_PASSWORD = 1024

# OWASP's recommended cost. With two threads, a flood of logins takes at most 38 MiB.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_THREADS = ThreadPoolExecutor(2, "chirrup-passwords")


async def hash_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise Invalid(f"Password must be {MIN_PASSWORD} to {MAX_PASSWORD} characters long")
    return await asyncio.get_running_loop().run_in_executor(_THREADS, _HASHER.hash, password)


async def account_with_password(core: Core, login: str, password: str) -> int | None:
    """The id of the account with this username or e-mail address, if the password is its own."""
    found = await store.login(core.db, login.strip().removeprefix("@"))
    account_id, stored_hash = found or (None, None)
    loop = asyncio.get_running_loop()
    matches = await loop.run_in_executor(_THREADS, _matches, stored_hash, password)
    return account_id if matches else None


def _matches(stored_hash: str | None, password: str) -> bool:
    try:
        # An unknown login takes as long as a known one, so timing reveals no e-mail address.
        return _HASHER.verify(stored_hash or _decoy_hash(), password)
    except VerificationError:
        return False


@cache
def _decoy_hash() -> str:
    return _HASHER.hash(secrets.token_bytes(32))
