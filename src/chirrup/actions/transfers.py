"""Members' imports and exports: asking for one, doing it, and removing it.

The queue is in SQL and the files are in the media store, so a restart loses neither.
"""

import asyncio
import io
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from chirrup.actions.importing.archive import import_archive
from chirrup.actions.importing.csv_files import import_csv
from chirrup.backends.database import Transaction
from chirrup.backends.files import files_of
from chirrup.core import Core
from chirrup.media.scratch import nameless_file, scratch_folder
from chirrup.model import clock
from chirrup.model.errors import Conflict, Forbidden, NotFound, Refusal, Unavailable
from chirrup.model.ids import time_of
from chirrup.model.transfers import (
    KEPT_SPAN,
    MOST_A_DAY,
    MOST_RECENT_POSTS,
    Kind,
    Progress,
    State,
    Summary,
    Transfer,
)
from chirrup.reads.exports import export_archive
from chirrup.store import transfers as store

_MOST_CRASHES = 5
_RECEIVING_SPAN = 12 * clock.HOUR
_REPORT_SECONDS = 1
_REMOVED_AT_ONCE = 20
_NOUNS = {
    Kind.ARCHIVE_IMPORT: "archive imports",
    Kind.CSV_IMPORT: "CSV imports",
    Kind.ARCHIVE_EXPORT: "exports",
}


class OverQuota(Refusal):
    status = 429


async def ask_for_export(core: Core, account_id: int) -> Transfer:
    return await _admit(core, account_id, Kind.ARCHIVE_EXPORT, State.QUEUED)


@asynccontextmanager
async def receiving(core: Core, account_id: int, kind: Kind) -> AsyncIterator[Transfer]:
    """Holds a place before the upload is read. An upload that fails counts towards nothing."""
    if kind == Kind.ARCHIVE_IMPORT and not core.settings.max_archive_megabytes:
        raise Forbidden("On this server, only an admin can import an archive")
    transfer = await _admit(core, account_id, kind, State.RECEIVING)
    try:
        yield transfer
    except Exception:
        await _delete(core, transfer)
        raise


async def enqueue(core: Core, transfer: Transfer, upload: Path) -> None:
    transfer.size = (await asyncio.to_thread(upload.stat)).st_size
    await files_of(core.settings).put(transfer.key, upload)
    transfer.state, transfer.expires_at = State.QUEUED, clock.now() + KEPT_SPAN
    if not await _advance(core, transfer, "size", "table_name", "choices", "expires_at"):
        raise Conflict("The upload was cancelled, or another has taken its place")


async def remove(core: Core, transfer: Transfer) -> None:
    """Stops it if it is running. What it has imported stays."""
    await core.write(transfer.account_id, lambda tx: _mark_removed(tx, transfer))
    await files_of(core.settings).delete_folder(transfer.folder)


async def remove_expired(core: Core) -> None:
    while found := await store.expired(core.db, clock.now(), _REMOVED_AT_ONCE):
        for transfer in found:
            await _delete(core, transfer)


async def carry_out(core: Core, id: int) -> None:
    """It keeps a core busy. If this raises, the transfer stays in its queue."""
    transfer = await store.by_id(core.db, id)
    if transfer is None or transfer.state not in (State.QUEUED, State.RUNNING):
        return
    progress = transfer.progress = Progress("Starting")
    transfer.state = State.RUNNING
    if not await _advance(core, transfer, "progress"):
        return
    work = asyncio.create_task(_work(core, transfer, progress))
    try:
        while not (await asyncio.wait([work], timeout=_REPORT_SECONDS))[0]:
            if not await _advance(core, transfer, "progress"):
                return
        transfer.summary, transfer.state = work.result(), State.DONE
    except Unavailable:
        raise
    except Refusal as refusal:
        transfer.problem, transfer.state = str(refusal), State.FAILED
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
    await _finish(core, transfer)


async def note_crash(core: Core, transfer: Transfer) -> None:
    """So that one which always fails does not hold up its queue for ever."""
    current = await store.by_id(core.db, transfer.id)
    if current is None or current.state not in (State.QUEUED, State.RUNNING):
        return
    current.attempts += 1
    if current.attempts < _MOST_CRASHES:
        await _advance(core, current, "attempts")
        return
    current.state, current.problem = State.FAILED, "The server failed. The cause is in its log."
    await _finish(core, current)


async def _admit(core: Core, account_id: int, kind: Kind, state: State) -> Transfer:
    now = clock.now()
    span = _RECEIVING_SPAN if state == State.RECEIVING else KEPT_SPAN
    transfer = Transfer(0, account_id, kind, state, secrets.token_hex(16), now + span)

    async def work(tx: Transaction) -> list[Transfer]:
        await tx.lock(account_id)
        earlier = [each for each in await store.of_account(tx, account_id) if each.kind == kind]
        is_busy = any(each.state in (State.QUEUED, State.RUNNING) for each in earlier)
        if is_busy and kind != Kind.CSV_IMPORT:  # people bring several of those at once
            raise Conflict(f"One of your {_NOUNS[kind]} is under way. Wait for it, or cancel it")
        if sum(time_of(each.id) > now - clock.DAY for each in earlier) >= MOST_A_DAY[kind]:
            raise OverQuota(f"You can start {MOST_A_DAY[kind]} {_NOUNS[kind]} a day. Try tomorrow")
        # An upload that was broken off, and the last export, make way.
        replaced = [
            each
            for each in earlier
            if (each.kind, each.state)
            in ((Kind.ARCHIVE_IMPORT, State.RECEIVING), (Kind.ARCHIVE_EXPORT, State.DONE))
        ]
        for each in replaced:
            await _mark_removed(tx, each)
        transfer.id = tx.new_id()
        await store.TRANSFERS.insert(tx, transfer)
        return replaced

    for each in await core.write(account_id, work):
        await files_of(core.settings).delete_folder(each.folder)
    return transfer


async def _work(core: Core, transfer: Transfer, progress: Progress) -> Summary:
    files, account_id = files_of(core.settings), transfer.account_id
    if transfer.kind == Kind.ARCHIVE_EXPORT:
        async with scratch_folder(core.settings) as scratch:
            path = Path(scratch, "archive.zip")
            with await asyncio.to_thread(path.open, "wb") as archive:
                summary = await export_archive(core, account_id, archive, progress)
            transfer.size = (await asyncio.to_thread(path.stat)).st_size
            await files.put(transfer.key, path)
        return summary
    with nameless_file(core.settings) as file:
        progress.begin("Fetching the file", transfer.size)
        try:
            async for chunk in files.read(transfer.key, 0, transfer.size):
                progress.done += file.write(chunk)
        except FileNotFoundError:
            raise NotFound(
                "The uploaded file cannot be found. "
                "All processes of this server need one media store: its admin should set S3_URL"
            ) from None
        file.seek(0)
        if table := transfer.table_name:
            content: io.BufferedReader = io.BufferedReader(io.BytesIO(file.read()))
            return await import_csv(core, account_id, table, content, "The file", progress)
        return await import_archive(
            core, account_id, file, transfer.choices, progress, MOST_RECENT_POSTS
        )


async def _finish(core: Core, transfer: Transfer) -> None:
    transfer.progress, transfer.expires_at = None, clock.now() + KEPT_SPAN
    is_kept = await _advance(core, transfer, "size", "progress", "summary", "problem", "expires_at")
    if not (is_kept and transfer.has_file):
        await files_of(core.settings).delete_folder(transfer.folder)


async def _advance(core: Core, transfer: Transfer, *fields: str) -> bool:
    return await core.write(transfer.account_id, lambda tx: store.advance(tx, transfer, fields))


async def _mark_removed(tx: Transaction, transfer: Transfer) -> None:
    transfer.state, transfer.expires_at = State.REMOVED, time_of(transfer.id) + clock.DAY
    transfer.summary = transfer.problem = None
    await store.advance(tx, transfer, ["expires_at", "summary", "problem"])


async def _delete(core: Core, transfer: Transfer) -> None:
    await files_of(core.settings).delete_folder(transfer.folder)
    await core.write(transfer.account_id, lambda tx: store.delete(tx, transfer.id))
