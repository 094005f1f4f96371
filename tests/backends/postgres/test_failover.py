import asyncio

import pytest

from bench.services.postgres import Postgres
from bench.services.service import HOST
from chirrup.backends.postgres import session
from chirrup.backends.postgres.database import PostgresDatabase
from chirrup.model.errors import Unavailable

pytestmark = pytest.mark.cluster


async def test_no_query_waits_on_for_a_silent_primary_that_was_replaced(monkeypatch):
    monkeypatch.setattr(session, "_QUERY_SECONDS", 1)
    monkeypatch.setattr(session, "_HEARTBEAT_SECONDS", 0.1)
    with Postgres(fsync="off") as old, Postgres(replica_of=old, fsync="off") as new:
        url = old.url_of("postgres").replace(f":{old.port}/", f":{old.port},{HOST}:{new.port}/")
        db = PostgresDatabase(f"{url}?target_session_attrs=primary")

        async def ports():
            asked = [db.column("SELECT inet_server_port()") for _ in range(3)]
            return {port for [port] in await asyncio.gather(*asked)}

        await db.column_at_once("SELECT 1")
        assert await ports() == {old.port}
        old.freeze()
        new.sql("SELECT pg_promote()")

        async with asyncio.timeout(60):
            with pytest.raises(Unavailable):
                await db.column("SELECT 1")
            assert await ports() == {new.port}
        await db.close()
