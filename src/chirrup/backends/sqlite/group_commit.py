"""Commits the writes that arrive together in one transaction, with one sync of the disk."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import apsw

from chirrup.backends.database import ADD_TO_COUNT, APPEND_TO_LOG, T, Work
from chirrup.backends.sqlite.statements import SqliteTransaction, run_many
from chirrup.backends.sqlite.wal import CHECKPOINT_PAGES, WriteAheadLog
from chirrup.model.errors import Unavailable
from chirrup.model.events.base import Entry
from chirrup.model.ids import Snowflakes

BUSY_TIMEOUT_MS = 10_000
_LOCK_PATIENCE_SECONDS = 60  # outlasts a large import by another process
_LARGEST_GROUP = 128  # reads wait while a group runs
_DISK_TROUBLE = (apsw.FullError, apsw.ReadOnlyError, apsw.IOError, OSError)

log = logging.getLogger(__name__)


class _Write(NamedTuple):
    account_id: int
    work: Work[Any]
    done: "asyncio.Future[tuple[Any, Entry]]"


class GroupCommit:
    """A group runs from BEGIN to COMMIT without yielding, so reads can share its connection."""

    def __init__(self, connection: apsw.Connection, wal: WriteAheadLog) -> None:
        self._connection = connection
        self._cursor = connection.cursor()
        self._wal = wal
        self._disk = ThreadPoolExecutor(1, "chirrup-disk")
        # Holding SQLite's write lock is the lease on worker number 0.
        self._ids = Snowflakes(worker=0)
        self._waiting: list[_Write] = []
        self._draining: asyncio.Task[None] | None = None
        self._wal_pages = 0
        self._has_log = False
        # This takes the place of SQLite's own checkpoints, which would block the event loop.
        connection.set_wal_hook(self._note_wal_size)

    def submit(self, account_id: int, work: Work[T]) -> Awaitable[tuple[T, Entry]]:
        loop = asyncio.get_running_loop()
        done = loop.create_future()
        self._waiting.append(_Write(account_id, work, done))
        if self._draining is None:
            self._draining = loop.create_task(self._drain())
        return done

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._disk.shutdown()

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._commit_next_group()
                if self._wal_pages >= CHECKPOINT_PAGES:
                    await self._checkpoint()
        finally:
            self._draining = None

    async def _commit_next_group(self) -> None:
        group = self._waiting[:_LARGEST_GROUP]
        outcomes: list[tuple[Any, Entry] | Exception]
        try:
            await self._begin()
            group = self._waiting[:_LARGEST_GROUP]
            outcomes = self._run(group)
            await asyncio.get_running_loop().run_in_executor(self._disk, self._wal.sync)
        except _DISK_TROUBLE as error:
            log.error("Cannot write to the data folder: %s", error)
            outcomes = [Unavailable(f"The server cannot write to its disk: {error}")] * len(group)
        except Exception as error:
            outcomes = [error] * len(group)
        del self._waiting[: len(group)]
        for write, outcome in zip(group, outcomes, strict=True):
            if write.done.cancelled():
                continue
            if isinstance(outcome, Exception):
                write.done.set_exception(outcome)
            else:
                write.done.set_result(outcome)

    async def _begin(self) -> None:
        deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
        while True:
            self._connection.set_busy_timeout(0)  # waiting inside SQLite would block the loop
            try:
                self._cursor.execute("BEGIN IMMEDIATE")
                return
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise Unavailable("Another process is keeping the database busy") from None
            finally:
                self._connection.set_busy_timeout(BUSY_TIMEOUT_MS)
            await asyncio.sleep(0.001)

    def _run(self, group: list[_Write]) -> list[tuple[Any, Entry] | Exception]:
        cursor = self._cursor
        outcomes: list[tuple[Any, Entry] | Exception] = []
        counts: dict[tuple[int, int], int] = {}
        entries = []
        try:
            self._catch_up_ids()
            for account_id, work, _ in group:
                transaction = SqliteTransaction(cursor, account_id, self._ids.next)
                last_id = self._ids.last
                cursor.execute("SAVEPOINT write")
                try:
                    result = _finish_now(work(transaction))
                except Exception as error:
                    if not self._connection.in_transaction or isinstance(error, _DISK_TROUBLE):
                        raise
                    cursor.execute("ROLLBACK TO write; RELEASE write")
                    outcomes.append(error)
                    continue
                cursor.execute("RELEASE write")
                for key, change in transaction.counts.items():
                    counts[key] = counts.get(key, 0) + change
                entry = transaction.entry
                if entry.events or entry.stale or self._ids.last != last_id:
                    entry.id = self._ids.next()
                    entries.append((entry.id, 0, entry.encode()))
                outcomes.append((result, entry))
            if counts:
                run_many(cursor, ADD_TO_COUNT, [(*key, 0, n) for key, n in counts.items() if n])
            if entries:
                run_many(cursor, APPEND_TO_LOG, entries)
            cursor.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                cursor.execute("ROLLBACK")
        return outcomes

    def _catch_up_ids(self) -> None:
        """Every write that takes an id is logged, so the log's last id is the highest of all."""
        self._has_log = self._has_log or self._connection.table_exists(None, "events")
        if self._has_log:
            self._ids.advance_past(self._cursor.execute("SELECT MAX(id) FROM events").get or 0)

    async def _checkpoint(self) -> None:
        self._wal_pages = 0
        try:
            await asyncio.get_running_loop().run_in_executor(self._disk, self._wal.checkpoint)
        except _DISK_TROUBLE as error:
            log.error("Cannot checkpoint the database: %s", error)

    def _note_wal_size(self, connection: apsw.Connection, name: str, pages: int) -> int:
        self._wal_pages = pages
        return apsw.SQLITE_OK


def _finish_now(work: Awaitable[T]) -> T:
    steps = work.__await__()
    try:
        next(steps)
    except StopIteration as finished:
        result: T = finished.value
        return result
    steps.close()
    raise RuntimeError("A transaction waited for something other than SQL")
