"""Removes expired rows in small transactions, so that no request waits behind a large one."""

from collections.abc import Awaitable, Callable

from chirrup.backends.database import Transaction
from chirrup.core import Core

ROWS = 1000

# Given a bound and a limit, deletes about that many rows below the bound, and says how many.
DeleteSome = Callable[[Transaction, int, int], Awaitable[int]]


async def drop_below(core: Core, delete_some: DeleteSome, below: int) -> None:
    while await core.write(0, lambda tx: delete_some(tx, below, ROWS)) >= ROWS:
        pass
