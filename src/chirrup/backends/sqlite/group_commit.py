"""Commits the writes that arrive together in one transaction, with one sync of the disk."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import apsw

from chirrup.backends.database import ADD_TO_COUNT, APPEND_TO_LOG, T, Work
from chirrup.backends.disk import CannotWrite, disk_reason
from chirrup.backends.pacing import Pace
from chirrup.backends.sqlite.statements import SqliteTransaction, run_many
from chirrup.backends.sqlite.tail import LogTail
from chirrup.backends.sqlite.wal import CHECKPOINT_PAGES, WriteAheadLog
from chirrup.model.errors import Unavailable
from chirrup.model.events.base import Entry
from chirrup.model.ids import Snowflakes

BUSY_TIMEOUT_MS = 10_000
_LOCK_PATIENCE_SECONDS = 60  # outlasts a large import by another process
# Reads wait while a group runs. But with smaller ones, a crowd of reads starves the writes.
_LARGEST_GROUP = 1024
# A commit costs as much as four requests, however small its group. So a busy process makes fewer.
_BUSY_INTERVAL_SECONDS = 0.006, 0.02
_INTERVAL_FOR_EACH_WRITE = 0.0005  # of the last group, as many writes share more pages
_DISK_TROUBLE = (apsw.FullError, apsw.ReadOnlyError, apsw.IOError, OSError)

log = logging.getLogger(__name__)

_Outcome = tuple[Any, Entry] | Exception


class _HalfWrittenError(Exception):
    """A write failed after it had changed rows, so its group must run again."""


class _Write(NamedTuple):
    account_id: int
    work: Work[Any]
    done: "asyncio.Future[tuple[Any, Entry]]"


class GroupCommit:
    """A group runs from BEGIN to COMMIT without yielding, so reads can share its connection."""

    def __init__(self, connection: apsw.Connection, wal: WriteAheadLog, tail: LogTail) -> None:
        self._connection = connection
        self._cursor = connection.cursor()
        self._wal = wal
        self._tail = tail
        self._disk = ThreadPoolExecutor(1, "chirrup-disk")
        # Holding SQLite's write lock is the lease on worker number 0.
        self._ids = Snowflakes(worker=0)
        self._waiting: list[_Write] = []
        self._draining: asyncio.Task[None] | None = None
        self._pace = Pace(*_BUSY_INTERVAL_SECONDS)
        self._last_size = self._wal_pages = 0
        self._checkpoint_at = CHECKPOINT_PAGES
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
                await self._pace.wait(self._last_size * _INTERVAL_FOR_EACH_WRITE)
                await self._commit_next_group()
                if self._wal_pages >= self._checkpoint_at:
                    await self._checkpoint()
        finally:
            self._draining = None

    async def _commit_next_group(self) -> None:
        group = self._waiting[:_LARGEST_GROUP]
        outcomes: list[_Outcome]
        try:
            await self._begin()
            group = self._waiting[:_LARGEST_GROUP]
            try:
                # A savepoint copies every page that its write touches, and few writes need one.
                outcomes = self._run(group, has_savepoints=False)
            except _HalfWrittenError:
                await self._begin()
                outcomes = self._run(group, has_savepoints=True)
            await asyncio.get_running_loop().run_in_executor(self._disk, self._wal.sync)
        except _DISK_TROUBLE as error:
            outcomes = [CannotWrite(disk_reason(error) or str(error), "the database")] * len(group)
        except Exception as error:
            outcomes = [error] * len(group)
        del self._waiting[: len(group)]
        self._last_size = len(group)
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

    def _run(self, group: list[_Write], *, has_savepoints: bool) -> list[_Outcome]:
        cursor = self._cursor
        try:
            last_id = self._last_logged_id()
            self._ids.advance_past(last_id)
            outcomes, transactions = self._attempt(group, has_savepoints=has_savepoints)
            entries = self._record(transactions)
            cursor.execute("COMMIT")
            self._tail.note_commit(last_id, entries)
        finally:
            if self._connection.in_transaction:
                cursor.execute("ROLLBACK")
        return outcomes

    def _attempt(
        self, group: list[_Write], *, has_savepoints: bool
    ) -> tuple[list[_Outcome], list[SqliteTransaction]]:
        cursor, connection, ids = self._cursor, self._connection, self._ids
        outcomes: list[_Outcome] = []
        transactions = []
        for account_id, work, _ in group:
            transaction = SqliteTransaction(cursor, account_id, ids.next)
            last_id, changes = ids.last, connection.total_changes()
            if has_savepoints:
                cursor.execute("SAVEPOINT write")
            try:
                result = _finish_now(work(transaction))
            except Exception as error:
                is_whole_group_lost = len(group) == 1 or not connection.in_transaction
                if is_whole_group_lost or isinstance(error, _DISK_TROUBLE):
                    raise
                if has_savepoints:
                    cursor.execute("ROLLBACK TO write; RELEASE write")
                elif connection.total_changes() != changes:
                    raise _HalfWrittenError from error
                outcomes.append(error)
                continue
            if has_savepoints:
                cursor.execute("RELEASE write")
            entry = transaction.entry
            if entry.events or entry.stale or ids.last != last_id:
                entry.id = ids.next()
            outcomes.append((result, entry))
            transactions.append(transaction)
        return outcomes, transactions

    def _record(self, transactions: list[SqliteTransaction]) -> list[Entry]:
        counts: dict[tuple[int, int], int] = {}
        for transaction in transactions:
            for key, change in transaction.counts.items():
                counts[key] = counts.get(key, 0) + change
        if changes := [(*key, 0, change) for key, change in counts.items() if change]:
            run_many(self._cursor, ADD_TO_COUNT, changes)
        if entries := [each.entry for each in transactions if each.entry.id]:
            run_many(self._cursor, APPEND_TO_LOG, [(each.id, 0, each.encode()) for each in entries])
            self._tail.bell.ring(entries[-1].id)
        return entries

    def _last_logged_id(self) -> int:
        """Every write that takes an id is logged, so the log's last id is the highest of all."""
        self._has_log = self._has_log or self._connection.table_exists(None, "events")
        return (self._has_log and self._cursor.execute("SELECT MAX(id) FROM events").get) or 0

    async def _checkpoint(self) -> None:
        # If a backup's long read is in the way, writes must not each wait to find that out.
        self._checkpoint_at = self._wal_pages + CHECKPOINT_PAGES // 8
        try:
            await asyncio.get_running_loop().run_in_executor(self._disk, self._wal.checkpoint)
        except _DISK_TROUBLE as error:
            log.error("Cannot checkpoint the database: %s", error)

    def _note_wal_size(self, connection: apsw.Connection, name: str, pages: int) -> int:
        if pages < self._wal_pages:  # it has begun again
            self._checkpoint_at = CHECKPOINT_PAGES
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
