"""Argon2 passwords. Hashing takes tens of milliseconds, so it runs off the event loop."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import BoundedSemaphore
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from chirrup.model.errors import Invalid, Unavailable

T = TypeVar("T")

MIN_PASSWORD = 8
MAX_PASSWORD = 1024

# OWASP's recommended cost. With two threads, a flood of logins takes at most 38 MiB.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_THREADS = ThreadPoolExecutor(2, "chirrup-passwords")
_PLACES = BoundedSemaphore(64)  # in the queue: about a second's work


def check_password(password: str) -> None:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise Invalid(f"Password must be {MIN_PASSWORD} to {MAX_PASSWORD} characters long")


async def hash_password(password: str) -> str:
    check_password(password)
    return await _in_turn(lambda: _HASHER.hash(password))


async def matches(stored_hash: str | None, password: str) -> bool:
    def verify() -> bool:
        try:
            # An unknown login takes as long as a known one, so timing reveals no e-mail address.
            return _HASHER.verify(stored_hash or _decoy_hash(), password)
        except VerificationError:
            return False

    return await _in_turn(verify)


async def _in_turn(work: Callable[[], T]) -> T:
    if not _PLACES.acquire(blocking=False):
        raise Unavailable("Too many people are logging in. Try again in a moment.")
    try:
        return await asyncio.get_running_loop().run_in_executor(_THREADS, work)
    finally:
        _PLACES.release()


@cache
def _decoy_hash() -> str:
    return _HASHER.hash(secrets.token_bytes(32))
