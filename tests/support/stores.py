"""Empty stores for the deployment under test: embedded, or a cluster with `--cluster`."""

import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.services.postgres import Postgres
from bench.services.topologies import TOPOLOGIES
from chirrup.store.schema import migrate

_TEMPLATE = "migrated"
_numbers = itertools.count()


@pytest.fixture(scope="session")
def postgres():
    """Shared by the tests, so one that stops a server starts its own."""
    with Postgres(fsync="off", full_page_writes="off", autovacuum="off") as server:
        url = server.create_database(_TEMPLATE)
        with ThreadPoolExecutor() as thread:  # this one's event loop may be running
            thread.submit(asyncio.run, _migrate(url)).result()
        yield server


@pytest.fixture(scope="session")
def valkey(request):
    with TOPOLOGIES[request.config.getoption("--valkey")]() as server:
        yield server


@pytest.fixture
def new_embedded_store(tmp_path_factory):
    """For a test about SQLite itself."""
    return lambda: {"data": tmp_path_factory.mktemp("data")}


@pytest.fixture
def new_cluster_store(new_embedded_store, postgres, valkey):
    """Each database has an identity of its own, which keeps its keys apart in Valkey."""
    names = []

    def new():
        names.append(f"store_{next(_numbers)}")
        url = postgres.create_database(names[-1], _TEMPLATE)
        return new_embedded_store() | {"database_url": url, "valkey_url": valkey.url}

    yield new
    for name in names:
        postgres.drop_database(name)


@pytest.fixture
def new_store(request):
    """Makes the settings that name a new, empty store."""
    is_cluster = request.config.getoption("--cluster")
    return request.getfixturevalue("new_cluster_store" if is_cluster else "new_embedded_store")


async def _migrate(url):
    from chirrup.backends.postgres.database import PostgresDatabase

    db = PostgresDatabase(url)
    await migrate(db)
    await db.close()
