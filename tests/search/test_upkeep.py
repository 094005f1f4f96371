"""Slices, and what happens when the index is lost, behind or down."""

import asyncio
import shutil
import time
from functools import partial

import pytest

from bench.services.service import free_port
from chirrup.actions.deletion import delete_account
from chirrup.model import clock
from chirrup.model.search import Document, Part, Term
from chirrup.search import building, indexing, slices
from chirrup.store import log
from chirrup.store import search as store
from chirrup.worker import replay
from tests.support.checks import differences, rebuild
from tests.support.process import Process, chirrup
from tests.support.search import all_found, found, slice_sizes, use_tiny_slices
from tests.support.server import Server


async def post_in_slices(server, person, count):
    """Their ids, newest first."""
    use_tiny_slices(server)
    posted = []
    for number in range(1, count + 1):
        posted.insert(0, (await person.post("note"))["id"])
        if number % 3 == 0 or number == count:
            await server.settle()
            await server.run_jobs()
    return posted


async def test_slices_are_merged_once_they_are_cold(server, advance_clock):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 13)
    advance_clock(6 * clock.DAY)
    await server.run_jobs()
    assert await slice_sizes(server) == [1, 3, 3, 3, 3]
    advance_clock(2 * clock.DAY)
    await server.run_jobs()
    assert await slice_sizes(server) == [1, 3, 9]
    assert len(await server.core.search_index.sizes()) == 3
    assert await all_found(ada, "note") == posted
    await ada.ok("PUT", f"statuses/{posted[-1]}", status="changed")
    await server.settle()
    assert await found(ada, "changed") == posted[-1:]
    assert await differences(server) == []


async def test_a_busy_server_merges_sooner(server, monkeypatch):
    monkeypatch.setattr(slices, "MOST_HOT", 2)
    await post_in_slices(server, await server.person("ada"), 13)
    assert await slice_sizes(server) == [1, 3, 9]


async def test_a_quiet_server_keeps_one_slice(server, advance_clock):
    ada = await server.person("ada")
    for _ in range(4):
        await ada.post()
        await server.run_jobs()
        advance_clock(40 * clock.DAY)
    assert await slice_sizes(server) == [4]


@pytest.mark.embedded
async def test_a_recent_query_reads_only_the_slices_that_it_needs(server):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 10)
    await server.restart()
    assert await found(ada, "note", limit=3) == posted[:3]
    assert len(server.core.search_index._readers) == 2


async def test_deleted_words_are_purged_after_a_week(server, advance_clock):
    ada, bob = await server.people("ada bob")
    await ada.post("zyzzyva")
    kept = await bob.post("aardvark")
    await server.settle()
    [before] = await store.slices(server.core.db)
    await delete_account(server.core, int(ada.id))
    assert await found(bob, "zyzzyva") == []
    await server.run_jobs()
    assert await slice_sizes(server) == [1]

    def is_on_disk(word):
        files = server.core.settings.data.glob("search/*/*")
        return any(word in path.read_bytes() for path in files)

    was_on_disk = is_on_disk(b"zyzzyva")
    advance_clock(8 * clock.DAY)
    await server.run_jobs()
    assert before.name not in await server.core.search_index.sizes()
    assert (is_on_disk(b"zyzzyva"), is_on_disk(b"aardvark")) == (False, was_on_disk)
    assert await found(bob, "aardvark") == [kept["id"]]


@pytest.mark.embedded
async def test_an_absent_index_is_not_called_damaged(server, caplog):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 2)
    await server.stop()
    shutil.rmtree(server.settings["data"] / "search")
    await server.start()
    await ada.post("other")
    await server.settle()
    await server.run_jobs()
    assert await found(ada, "note") == posted
    assert "cannot be read" not in caplog.text


async def test_a_lost_index_is_rebuilt_while_the_server_serves(server):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 7)
    index = server.core.search_index
    for name in list(await index.sizes()):
        await index.drop(name)
    assert await found(ada, "note") == []
    assert len(await differences(server)) == 3
    posted.insert(0, (await ada.post("note"))["id"])
    await server.settle()
    lines = []
    await building.complete(server.core, index, lines.append)
    assert lines[-1] == "The search index is complete. Posts indexed: 8"
    assert await found(ada, "note") == posted
    assert await differences(server) == []


@pytest.mark.embedded
@pytest.mark.parametrize("ending", ["term", "idx", "fast", "json"])
async def test_a_corrupt_slice_is_rebuilt(server, ending):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 4)
    oldest = (await store.slices(server.core.db))[-1]
    await server.stop()
    for path in (server.settings["data"] / "search" / oldest.name).glob(f"*.{ending}"):
        content = path.read_bytes()
        path.write_bytes(content[:2] + bytes(byte ^ 0x55 for byte in content[2:9]) + content[9:])
    await server.start()
    assert (await found(ada, "note"))[0] == posted[0]
    assert await differences(server) == ["the slice from id 0 is lost or corrupt"]
    await server.run_jobs()
    assert await found(ada, "note") == posted


@pytest.mark.embedded
@pytest.mark.parametrize("share_left", [0, 1])
async def test_a_slice_that_is_damaged_while_it_is_in_use_is_rebuilt(server, share_left):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 4)
    assert await found(ada, "note") == posted
    oldest = (await store.slices(server.core.db))[-1]
    for path in (server.settings["data"] / "search" / oldest.name).glob("*.idx"):
        path.write_bytes(bytes(path.stat().st_size * share_left))
    await asyncio.sleep(0.11)  # until the files are looked at again
    assert await found(ada, "note") == posted[:1]
    await server.run_jobs()
    assert await found(ada, "note") == posted


async def test_what_happens_during_a_rebuild_is_not_lost(server, monkeypatch):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 5)
    build, seen = building._build, []

    async def build_and_meddle(*arguments):
        new = await build(*arguments)
        if not seen:
            await ada.ok("PUT", f"statuses/{posted[0]}", status="edited note")
            await ada.ok("DELETE", f"statuses/{posted.pop(1)}")
            posted.insert(0, (await ada.post("note"))["id"])
        await server.settle()
        seen.append(await found(ada, "note"))
        return new

    monkeypatch.setattr(building, "_build", build_and_meddle)
    await server.core.write(0, slices.note_gaps)
    await server.run_jobs()
    assert seen == [posted, posted]
    assert await found(ada, "note") == posted
    assert await found(ada, "edited") == [posted[1]]
    assert await differences(server) == []


@pytest.mark.parametrize("entries_at_once", [1, 2000])
async def test_a_new_slice_is_current_when_it_is_swapped_in(server, monkeypatch, entries_at_once):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 5)
    core, build, reached = server.core, building._build, []

    async def build_and_meddle(*arguments):
        new = await build(*arguments)
        await ada.ok("PUT", f"statuses/{posted[-1]}", status="edited note")
        await ada.ok("DELETE", f"statuses/{posted.pop(-2)}")
        posted.insert(0, (await ada.post("note"))["id"])
        await server.settle()
        reached.append(await log.offsets(core.db, [slices.CONSUMER]))
        return new

    monkeypatch.setattr(building, "_build", build_and_meddle)
    monkeypatch.setattr(building, "_ENTRIES", entries_at_once)
    await core.write(0, partial(slices.note_gaps, last_id=0))
    await building.complete(core, core.search_index)
    assert [await log.offsets(core.db, [slices.CONSUMER])] == reached
    assert await found(ada, "edited") == posted[-1:]
    assert await slice_sizes(server) == [0, 3, 2]
    assert [each.purge_at is not None for each in await store.slices(core.db)] == [
        False,
        False,
        True,
    ]


async def test_a_search_that_began_before_a_swap_misses_nothing(server, monkeypatch):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 2)
    core, index = server.core, server.core.search_index
    newest, rebuilds = index.newest, []

    async def newest_after_a_swap(*arguments):
        await core.write(0, slices.note_gaps)
        rebuilds.append(asyncio.create_task(building.complete(core, index)))
        while any(each.gaps for each in await store.slices(core.db)):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        return await newest(*arguments)

    monkeypatch.setattr(building, "_LINGER_SECONDS", 60)
    monkeypatch.setattr(index, "newest", newest_after_a_swap)
    assert await found(ada, "note") == posted
    rebuilds[0].cancel()
    await asyncio.wait(rebuilds)


async def test_indexing_that_a_swap_overtakes_is_done_again(server, monkeypatch):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 1)
    core, index_in_slice = server.core, indexing.index_in_slice

    async def index_and_be_overtaken(*arguments):
        monkeypatch.setattr(indexing, "index_in_slice", index_in_slice)
        written = await index_in_slice(*arguments)
        await core.write(0, slices.note_gaps)
        await building.complete(core, core.search_index)
        return written

    monkeypatch.setattr(indexing, "index_in_slice", index_and_be_overtaken)
    posted.insert(0, (await ada.post("note"))["id"])
    await server.settle()
    assert await found(ada, "note") == posted
    assert await differences(server) == []


async def test_replaying_the_log_indexes_nothing_twice(server):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 4)
    await replay.rewind(server.core, "search", 0)
    await server.settle()
    assert await found(ada, "note") == posted
    assert await slice_sizes(server) == [1, 3]


async def test_verify_finds_a_wrong_post_and_rebuild_mends_it(server):
    ada = await server.person("ada")
    wrong, missing = [int(id) for id in await post_in_slices(server, ada, 2)]
    await ada.post("still in the log")
    assert await differences(server) == []
    await server.settle()
    index, [slice] = server.core.search_index, await store.slices(server.core.db)
    async with index.writing(slice.name) as writer:
        await writer.write([Document(id, "forged", "", "") for id in (wrong, 5)], [missing])
    assert await differences(server) == [
        f"the slice from id 0 is wrong about 3 of its posts, such as {wrong}"
    ]
    assert await rebuild(server) == []
    assert await found(ada, "note") == [str(wrong), str(missing)]
    parts = [Part(name) for name in await index.sizes()]
    assert await index.newest(parts, Term("words", "forged"), 5) == []


async def test_search_being_down_stops_no_posting_and_loses_nothing(server):
    ada = await server.person("ada")
    first = await ada.post("before #outage")
    await server.settle()
    url = server.core.settings.opensearch_url
    await server.restart(opensearch_url=f"http://ada:secret@127.0.0.1:{free_port()}")
    second = await ada.post("during #outage")
    with pytest.raises(Exception, match="Search is not answering"):
        await server.settle()
    refusal = await ada.call("GET", "/api/v2/search", q="outage", type="statuses")
    assert refusal.status_code == 503
    assert "secret" not in refusal.text
    assert (await ada.get("/api/v2/search", q="outage"))["hashtags"]
    assert await log.failures(server.core.db) == []
    await server.restart(opensearch_url=url)
    await server.settle()
    assert await found(ada, "outage") == [second["id"], first["id"]]


@pytest.mark.embedded
async def test_an_index_that_cannot_be_written_keeps_its_place_in_the_log(server):
    ada = await server.person("ada")
    posted = await post_in_slices(server, ada, 1)
    [slice] = await store.slices(server.core.db)
    async with server.core.search_index.writing(slice.name):
        posted.insert(0, (await ada.post("note"))["id"])
        with pytest.raises(Exception, match="cannot be written"):
            await server.settle()
    await server.settle()
    assert await found(ada, "note") == posted


@pytest.mark.cluster
async def test_a_cluster_without_opensearch_says_so_and_catches_up_later(start_server):
    server = await start_server()
    url = server.core.settings.opensearch_url
    await server.restart(opensearch_url="")
    ada = await server.person("ada")
    post = await ada.post("#adamant")
    await server.run_jobs()
    answer = await ada.get("/api/v2/search", q="ada")
    assert [len(answer[kind]) for kind in ("accounts", "hashtags", "statuses")] == [1, 1, 0]
    with Process(server.settings) as process:
        pass
    assert "this cluster has no OpenSearch" in process.output()
    assert "this cluster has no OpenSearch" in process.worker.output()
    await server.restart(opensearch_url=url)
    await server.run_jobs()
    assert await found(ada, "adamant") == [post["id"]]


@pytest.mark.cluster
async def test_posts_are_found_after_a_move_into_a_cluster(new_store, new_embedded_store):
    old = await Server(**new_embedded_store()).start()
    ada = await old.person("ada")
    post = await ada.post("moving house")
    await old.settle()
    await old.stop()
    cluster = new_store() | {"data": old.settings["data"]}
    chirrup(cluster, "migrate-to")
    await old.restart(**cluster)
    await old.run_jobs()
    assert await found(ada, "houses") == [post["id"]]
    await old.stop()


def test_real_processes_find_imported_and_new_posts(new_store, tmp_path):
    settings = new_store()
    posts = tmp_path / "posts.csv"
    posts.write_text("id,author,created_at,text\n1,ada,2019-05-01T10:00:00Z,old harbour\n")
    assert "index is complete" in chirrup(settings, "import", "network", "--posts", posts).stderr
    token = chirrup(settings, "token", "ada").stdout.strip()
    with Process(settings, "--workers", 2) as process, process.client(token) as ada:

        def wait_for(count):
            """On new connections, so that both workers are asked."""
            deadline, in_a_row = time.monotonic() + 30, 0
            while in_a_row < 6:
                assert time.monotonic() < deadline, process.output()
                url = f"{process.url}/api/v2/search?q=harbour"
                answer = ada.get(url, headers={"Connection": "close"}).json()
                in_a_row = in_a_row + 1 if len(answer["statuses"]) == count else 0
                time.sleep(0.02)

        wait_for(1)
        ada.post("statuses", json={"status": "new harbours"}).raise_for_status()
        wait_for(2)
        if "opensearch_url" in settings:
            assert "index is complete" in chirrup(settings, "search", "rebuild").stdout
        else:
            shutil.rmtree(settings["data"] / "search")
        ada.post("statuses", json={"status": "third harbour"}).raise_for_status()
        wait_for(3)
    assert "3 of 3 posts are indexed" in chirrup(settings, "search", "status").stdout
