"""Copies an embedded server into a cluster."""

import asyncio
from contextlib import closing

from msgspec.structs import replace

from chirrup.backends.database import Transaction
from chirrup.backends.files import files_of
from chirrup.backends.files.folder import FolderFiles
from chirrup.backends.sqlite.database import FILE_NAME
from chirrup.backends.sqlite.snapshot import Snapshot
from chirrup.cli.database import is_cluster, opened_database
from chirrup.cli.wiring import deployed
from chirrup.derived.registry import CONSUMERS
from chirrup.model.errors import Conflict, Invalid
from chirrup.model.settings import Settings
from chirrup.store.log import newest_id

_COPIES_AT_ONCE = 8


async def move_into_cluster(settings: Settings) -> dict[str, int]:
    """From the data folder, which stays as it is, in one transaction. Returns the tables' sizes."""
    if not is_cluster(settings):
        raise Invalid("Name the cluster: chirrup migrate-to DATABASE_URL VALKEY_URL")
    from chirrup.backends.postgres.intake import take_in

    path = settings.data / FILE_NAME
    if not path.exists():
        raise Invalid(
            f"There is no embedded server in {settings.data}. Name its folder with --data"
        )
    embedded = replace(settings, database_url="", replica_urls="", valkey_url="")
    async with opened_database(embedded) as source, deployed(settings) as cluster:
        own_consumers = [each.name for each in cluster.worker.consumers if each not in CONSUMERS]

        before = await newest_id(source)
        if settings.s3_url:  # files first: a row must never name one that is missing
            await _copy_files(settings)

        async def work(tx: Transaction) -> dict[str, int]:
            with closing(Snapshot(path)) as snapshot:
                sizes = await take_in(tx, snapshot, own_consumers)
            if not before == snapshot.newest_id == await newest_id(source):
                raise Conflict(
                    "The embedded server took writes during the copy, so nothing was kept. "
                    "Stop it, and run this again."
                )
            return sizes

        return await cluster.core.write(0, work)


async def _copy_files(settings: Settings) -> None:
    bucket, files = files_of(settings), FolderFiles(settings.data).everything()

    async def copy_some() -> None:
        for key, path in files:
            await bucket.put(key, path)

    await asyncio.gather(*(copy_some() for _ in range(_COPIES_AT_ONCE)))
