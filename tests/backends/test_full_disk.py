"""The system itself refuses the writes. tests/host has a disk that is really full."""

import errno
import resource
from contextlib import contextmanager

import pytest

from chirrup.actions.conversion import MAX_ATTEMPTS
from chirrup.backends.disk import CannotWrite
from chirrup.backends.sqlite import group_commit
from chirrup.backends.sqlite.snapshot import Snapshot
from chirrup.model.errors import Unavailable
from chirrup.store.log import failures
from tests.support.checks import differences
from tests.support.media import download, picture, recording, send, stored_files, upload
from tests.support.server import ids


@contextmanager
def no_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.embedded
async def test_writes_are_refused_reads_go_on_and_all_recovers(server, caplog):
    ada, bob = await server.people("ada bob")
    await bob.follow(ada)
    photo = await upload(ada)
    first = await ada.post("A heron", media_ids=[photo["id"]])
    await server.settle()
    second = await ada.post("@bob another heron")
    film = (await send(ada, recording())).json()
    files, another = stored_files(server), picture()

    with no_room():
        for refused in await ada.call("POST", "statuses", status="Lost?"), await send(ada, another):
            assert refused.status_code == 503
            assert "cannot write to its disk" in refused.json()["error"]
            assert str(server.core.settings.data) not in refused.text
        for work in [server.settle, server.run_jobs] * 4:
            with pytest.raises(Unavailable):
                await work()
        assert ids(await bob.get("timelines/home")) == ids([second, first])
        assert await bob.get("chirrup/feeds/for_you")
        assert await download(server, photo["url"])
    assert "Cannot write the database" in caplog.text
    assert sorted(stored_files(server)) == sorted(files)

    third = await ada.post("A third heron")
    await server.run_jobs()
    found = await bob.get("/api/v2/search", q="heron", type="statuses")
    assert set(ids(found["statuses"])) == set(ids([third, second, first]))
    assert [each["status"]["id"] for each in await bob.get("notifications")] == [second["id"]]
    assert (await ada.get(f"media/{film['id']}"))["url"]
    assert await failures(server.core.db) == []
    assert await differences(server) == []


@pytest.mark.embedded
async def test_the_wal_stays_short_but_for_a_long_read(start_server, monkeypatch):
    monkeypatch.setattr(group_commit, "CHECKPOINT_PAGES", 400)
    server = await start_server()
    ada, data = await server.person("ada"), server.core.settings.data

    async def pages_after(posts):
        for _ in range(posts):
            await ada.post()
        return (data / "chirrup.db-wal").stat().st_size // 4096

    assert await pages_after(200) < 450
    backup = Snapshot(data / "chirrup.db")
    grown = await pages_after(130)
    backup.close()
    assert grown > 450
    assert await pages_after(200) < grown + 80


async def test_a_video_outlasts_any_number_of_tries_with_no_room(server, monkeypatch):
    ada = await server.person("ada")
    film = (await send(ada, recording())).json()

    def copy_half(source, target):
        target.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("shutil.copyfile", copy_half)
        for _ in range(MAX_ATTEMPTS + 1):
            with pytest.raises(CannotWrite):
                await server.run_jobs()
    await server.run_jobs()
    assert await download(server, (await ada.get(f"media/{film['id']}"))["url"])
    assert [path for path in stored_files(server) if path.name.startswith(".")] == []


async def test_postgresql_s_full_disk_is_named(server, postgres):
    ada, url = await server.person("ada"), server.settings["database_url"]
    postgres.sql(
        """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER no_room BEFORE INSERT ON posts EXECUTE FUNCTION no_room()""",
        url,
    )
    refused = await ada.call("POST", "statuses", status="Lost?")
    assert (refused.status_code, "disk is full" in refused.text) == (503, True)
    postgres.sql("DROP TRIGGER no_room ON posts", url)
    posted = await ada.post()
    assert ids(await ada.home()) == [posted["id"]]
