import io
import zipfile
from datetime import UTC, datetime

import pytest

from chirrup.actions import transfers
from chirrup.actions.deletion import delete_account
from chirrup.actions.importing import old_posts
from chirrup.backends.files import files_of
from chirrup.model import clock
from chirrup.store import transfers as store
from tests.support.archives import finished, posts_of, send_import, tweet, x_files, zipped

ARCHIVE = zipped(x_files(tweet(1, "one"), tweet(2, "two")))


async def is_stored(server, key):
    try:
        return bool(await files_of(server.core.settings).size(key))
    except FileNotFoundError:
        return False


async def key_of(server, transfer):
    return (await store.by_id(server.core.db, int(transfer["id"]))).key


async def test_an_upload_waits_through_a_restart_and_is_done_by_the_job(server):
    ada = await server.person("ada")
    queued = (await send_import(ada, ARCHIVE, visibility="unlisted")).json()
    assert (queued["state"], queued["size"]) == ("queued", len(ARCHIVE))
    await server.restart()
    await server.run_jobs()
    [done] = await ada.get("chirrup/transfers")
    assert (done["state"], done["summary"]["added"], done["url"]) == ("done", {"posts": 2}, None)
    assert [post["visibility"] for post in await posts_of(ada)] == ["unlisted"] * 2
    assert not await is_stored(server, await key_of(server, done))


async def test_a_bad_file_is_refused_at_once_or_fails_with_its_cause(start_server):
    server = await start_server(max_archive_megabytes=1)
    ada = await server.person("ada")
    for content, status in ((b"<html>", 422), (b"PK" + bytes(2**20), 413)):
        assert (await send_import(ada, content)).status_code == status
    assert (await send_import(ada, b"bo", "csv", type="friends")).status_code == 422
    assert (
        await ada.call("POST", "chirrup/imports/archive", file="/etc/passwd")
    ).status_code == 422
    assert await ada.get("chirrup/transfers") == []
    failed = await finished(ada, (await send_import(ada, ARCHIVE[:-40])).json())
    assert (failed["state"], "damaged" in failed["error"]) == ("failed", True)
    await server.restart(max_archive_megabytes=0)
    assert (await send_import(ada, ARCHIVE)).status_code == 403


async def test_quotas(server, advance_clock):
    ada, bo = await server.people("ada bo")
    for _ in range(5):
        queued = (await send_import(ada, ARCHIVE)).json()
        assert (await send_import(ada, ARCHIVE)).status_code == 409
        await ada.ok("DELETE", f"chirrup/transfers/{queued['id']}")
    assert (await send_import(ada, ARCHIVE)).status_code == 429
    assert (await send_import(bo, ARCHIVE)).status_code == 200
    await transfers.carry_out(server.core, int(queued["id"]))
    assert await posts_of(ada) == []
    advance_clock(clock.DAY + clock.MINUTE)
    assert (await send_import(ada, ARCHIVE)).status_code == 200


async def test_an_import_cannot_flood_today(server, monkeypatch):
    monkeypatch.setattr(transfers, "MOST_RECENT_POSTS", 2)
    ada = await server.person("ada")
    now = datetime.now(UTC).isoformat()
    flood = [tweet(n, "buy", created_at=now) for n in range(2, 7)]
    done = await finished(
        ada, (await send_import(ada, zipped(x_files(tweet(1, "old"), *flood)))).json()
    )
    assert (done["summary"]["added"], done["summary"]["skipped"][0]["count"]) == ({"posts": 3}, 3)


async def test_an_export_is_its_owners_alone_and_expires(server, advance_clock):
    ada, bo = await server.people("ada bo")
    await ada.post("secret", visibility="direct")
    queued = await ada.do("chirrup/exports")
    path = f"chirrup/transfers/{queued['id']}"
    assert (await ada.request("GET", f"{path}/file")).status_code == 404
    done = await finished(ada, queued)
    whole = (await ada.request("GET", done["url"])).content
    assert b"secret" in zipfile.ZipFile(io.BytesIO(whole)).read("outbox.json")
    assert (await ada.request("GET", done["url"], {"range": "bytes=10-"})).content == whole[10:]
    key = await key_of(server, done)
    for method, url in (
        ("GET", path),
        ("GET", done["url"]),
        ("DELETE", path),
        ("GET", f"/media/{key}"),
    ):
        assert (await bo.request(method, url)).status_code == 404
    assert await bo.get("chirrup/transfers") == []

    advance_clock(7 * clock.DAY + clock.MINUTE)
    assert (await ada.request("GET", done["url"])).status_code == 404
    assert await is_stored(server, key)
    await transfers.remove_expired(server.core)
    assert not await is_stored(server, key)


async def test_a_deleted_account_leaves_no_file_and_no_keys(server):
    ada = await server.person("ada")
    await finished(ada, (await send_import(ada, ARCHIVE)).json())
    key = await key_of(server, await finished(ada, await ada.do("chirrup/exports")))
    await delete_account(server.core, int(ada.id))
    await server.run_jobs()
    assert not await is_stored(server, key)
    assert await store.of_account(server.core.db, int(ada.id)) == []
    assert await store.archived(server.core.db, int(ada.id), 0, 9) == []


async def test_one_that_keeps_crashing_leaves_its_queue(server, monkeypatch):
    async def crash(*arguments):
        raise MemoryError

    monkeypatch.setattr(old_posts, "backfill", crash)
    ada = await server.person("ada")
    id = int((await send_import(ada, ARCHIVE)).json()["id"])
    for _ in range(5):
        with pytest.raises(MemoryError):
            await transfers.carry_out(server.core, id)
        await transfers.note_crash(server.core, await store.by_id(server.core.db, id))
    assert (await ada.get(f"chirrup/transfers/{id}"))["state"] == "failed"
