"""The store and its log.

SQL is written as PostgreSQL spells it, with `$1` for parameters and `x = ANY($1)` for lists.
`WITHOUT ROWID` may follow a table definition. Each engine translates the little that it must.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from itertools import repeat
from typing import Any, Protocol, TypeVar

from chirrup.backends.caches import Cached
from chirrup.backends.log import Log
from chirrup.backends.log import Position as Position
from chirrup.model.events.base import CacheKey, Entry, Event

T = TypeVar("T")
Row = tuple[Any, ...]

MOST_REPLICA_LAG = 2.0  # seconds; a replica that is further behind is passed over
_CLAIM_SECONDS = 0.05

# Part of every commit, so these two stand here and not in `store`.
APPEND_TO_LOG = "INSERT INTO events (id, part, body) VALUES ($1, $2, $3)"
ADD_TO_COUNT = """
    INSERT INTO counts (subject_id, counter, slot, amount) VALUES ($1, $2, $3, $4)
    ON CONFLICT (subject_id, counter, slot) DO UPDATE SET amount = counts.amount + excluded.amount
"""


class Respelled(str):
    """A read that PostgreSQL plans well only in words that SQLite lacks. The rows are the same."""

    for_postgres: str

    def __new__(cls, sql: str, for_postgres: str) -> "Respelled":
        both = super().__new__(cls, sql)
        both.for_postgres = for_postgres
        return both


class Reader(Protocol):
    async def fetch(self, sql: str, *values: object) -> list[Row]: ...

    async def column(self, sql: str, *values: object) -> list[Any]:
        """The first value of each row."""


class Transaction(ABC):
    """One write. Its rows, counts and log entry commit together or not at all.

    While it is open, await nothing but its own methods: SQLite has one writer, and a cache
    filled from inside would hold what may yet be rolled back.
    """

    def __init__(self, account_id: int, new_id: Callable[[], int]) -> None:
        self.entry = Entry(account_id)
        self.counts: dict[tuple[int, int], int] = {}
        self.new_id = new_id

    def emit(self, event: Event) -> None:
        self.entry.events.append(event)

    def expire(self, cached: Cached[Any, Any], *keys: CacheKey) -> None:
        """Have every process forget cached values, from the moment that this commits."""
        self.entry.stale += zip(repeat(cached.name), keys)
        self.entry.updates.clear()

    def update(self, cached: Cached[Any, Any], key: CacheKey, note: object = None) -> None:
        """`expire`, for a change that the cache's own `update` can follow."""
        entry = self.entry
        if entry.updates or not entry.stale:
            entry.updates.append((cached, key, note))
        entry.stale.append((cached.name, key))

    def count(self, subject_id: int, counter: int, change: int) -> None:
        key = (subject_id, counter)
        self.counts[key] = self.counts.get(key, 0) + change

    @abstractmethod
    async def fetch(self, sql: str, *values: object) -> list[Row]: ...

    @abstractmethod
    async def column(self, sql: str, *values: object) -> list[Any]: ...

    @abstractmethod
    async def execute(self, sql: str, *values: object) -> int:
        """Returns the number of rows changed."""

    @abstractmethod
    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    async def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Insert in bulk, leaving out rows whose key exists."""

    @abstractmethod
    async def run_script(self, sql: str) -> None:
        """Run the statements of a migration."""

    @abstractmethod
    async def lock(self, *ids: int) -> None:
        """Wait for other transactions that locked any of these ids, so that a check holds."""

    async def lock_shared(self, id: int) -> None:  # noqa: B027
        """Like `lock`, but those who share an id do not wait for each other."""

    async def lock_tables(self, *tables: str, or_give_up: bool = False) -> None:  # noqa: B027
        """Keep other writers, but no readers, out of these tables until the commit.

        They also queue while it waits for a slow one, unless it gives up and tries again.
        """


Work = Callable[[Transaction], Awaitable[T]]


class Database(Reader, Protocol):
    """Reads through it see every acknowledged write."""

    partitions: int

    @property
    def log(self) -> Log: ...

    @property
    def replica(self) -> Reader:
        """For reads that may lag: never a reader's own writes, a privacy check or a cache fill."""

    def limit_queries(self, seconds: float) -> None:
        """From now on, refuse with `Unavailable` where the engine takes longer than this."""

    async def has_table(self, name: str) -> bool: ...

    async def write(self, account_id: int, work: Work[T]) -> tuple[T, Entry]:
        """Run `work` in a transaction, and return once it would survive a power cut.

        `work` may be run again if the engine asks for a retry, so it changes nothing outside.
        """

    def claim(self, name: str) -> AbstractAsyncContextManager[bool]:
        """Take a name for this process if no other has it. A process that dies lets go."""

    async def close(self) -> None: ...


@asynccontextmanager
async def claim_in_turn(db: Database, name: str) -> AsyncIterator[None]:
    """Waits until no other process has the name."""
    while True:
        async with db.claim(name) as is_claimed:
            if is_claimed:
                yield
                return
        await asyncio.sleep(_CLAIM_SECONDS)
