"""Works through members' imports and exports, each in a process that requests never wait for."""

import asyncio
import contextlib
import os
import pickle
import sys

from chirrup.actions.transfers import note_crash, remove_expired
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model.errors import Unavailable
from chirrup.model.transfers import Kind
from chirrup.store import transfers as store

_WAIT_SECONDS = 30
_COMMAND = (sys.executable, "-P", "-m", "chirrup.cli.transferring")


@job(every_seconds=1)
async def import_archives(core: Core) -> None:
    await _work_through(core, Kind.ARCHIVE_IMPORT)


@job(every_seconds=1)
async def import_csv_files(core: Core) -> None:
    await _work_through(core, Kind.CSV_IMPORT)


@job(every_seconds=1)
async def export_archives(core: Core) -> None:
    await _work_through(core, Kind.ARCHIVE_EXPORT)


@job(every_seconds=30)
async def remove_old_transfers(core: Core) -> None:
    await remove_expired(core)


async def _work_through(core: Core, kind: Kind) -> None:
    while transfer := await store.next_waiting(core.db, kind):
        if status := await _run_apart(core, transfer.id):
            if status == os.EX_TEMPFAIL:  # a full disk or a service that is down is not its fault
                await asyncio.sleep(_WAIT_SECONDS)
            else:
                await note_crash(core, transfer)
            raise Unavailable(f"The process for transfer {transfer.id} ended with status {status}")


async def _run_apart(core: Core, id: int) -> int:
    """The child ends when its input does, and so with this process, however that ends."""
    environment = {k: v for k, v in os.environ.items() if k != "PROMETHEUS_MULTIPROC_DIR"}
    child = await asyncio.create_subprocess_exec(
        *_COMMAND, stdin=asyncio.subprocess.PIPE, env=environment, start_new_session=True
    )
    assert child.stdin
    try:
        child.stdin.write(pickle.dumps((core.settings, id)))
        return await child.wait()
    finally:
        child.stdin.close()
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await child.wait()
