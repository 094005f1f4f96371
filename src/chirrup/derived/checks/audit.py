"""Declares checks, runs them, and repairs what they find."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Conflict
from chirrup.model.events.base import Reset
from chirrup.model.packages import import_all
from chirrup.store import checks as store

_REPAIRS_AT_ONCE = 50


class Audit(NamedTuple):
    core: Core
    account_ids: Sequence[int] = ()  # the sample whose caches and timelines are looked at


class Difference(NamedTuple):
    description: str
    # Must be right even if others have written since the check. A cache needs none.
    repair: Callable[[], Awaitable[object]] | None = None


Find = Callable[[Audit], AsyncIterator[Difference]]


class Check(NamedTuple):
    name: str
    find: Find  # reports no difference that is only a write in progress
    is_of_caches: bool


_CHECKS: list[Check] = []


def check(name: str, *, of_caches: bool = False) -> Callable[[Find], Find]:
    def register(find: Find) -> Find:
        _CHECKS.append(Check(name, find, of_caches))
        return find

    return register


def all_checks() -> list[Check]:
    """Those of tables first, as caches are filled from tables."""
    import_all("chirrup.derived.checks")
    return sorted(_CHECKS, key=lambda check: check.is_of_caches)


async def sample_accounts(core: Core, size: int) -> list[int]:
    """Up to half are the latest to post, who are the likeliest to be cached."""
    latest = await store.newest_authors(core.db, size // 2)
    return list(dict.fromkeys(latest + await store.random_accounts(core.db, size)))[:size]


async def rebuild(audit: Audit) -> AsyncIterator[tuple[str, int, list[str]]]:
    """Yields each check's name, how much was repaired, and what could not be."""
    core = audit.core
    # A count is mended by adding what it lacks, which two rebuilds at once would do twice.
    async with core.db.claim("rebuild") as is_claimed:
        if not is_claimed:
            raise Conflict("Another rebuild is running")
        try:
            for name, find, is_of_caches in all_checks():
                if not is_of_caches:
                    yield name, *await _repair(find(audit))
        finally:
            await core.write(0, _reset)


async def _repair(differences: AsyncIterator[Difference]) -> tuple[int, list[str]]:
    found, left = 0, []

    async def attempt(difference: Difference) -> None:
        try:
            if difference.repair:
                await difference.repair()
            else:
                left.append(difference.description)
        except Exception as error:
            left.append(f"{difference.description}; repairing it failed with {error!r}")

    waiting = []
    async for difference in differences:
        found += 1
        waiting.append(difference)
        if len(waiting) == _REPAIRS_AT_ONCE:
            await asyncio.gather(*map(attempt, waiting))
            waiting.clear()
    await asyncio.gather(*map(attempt, waiting))
    return found - len(left), left


async def _reset(tx: Transaction) -> None:
    tx.emit(Reset())
