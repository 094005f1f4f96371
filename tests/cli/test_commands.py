"""The commands as a person runs them."""

import gzip
import re
import socket
import subprocess
import sys
import time

import httpx
import pytest

from chirrup import __version__
from chirrup.cli.connection import MAX_HEAD_BYTES
from chirrup.model.events.base import Entry
from chirrup.store.log import set_aside
from tests.support.process import Process, chirrup, environment
from tests.support.server import Server


def refusal(settings, *arguments):
    result = chirrup(settings, *arguments, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_help_and_version_load_nothing_heavy():
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
        "from chirrup.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, "--version"]
    words = subprocess.check_output(command, env=environment({}), text=True).split()
    assert words[:2] == ["chirrup", __version__]
    assert {"numpy", "falcon", "apsw", "uvicorn", "rich", "asyncio"}.isdisjoint(words)


def test_a_running_server_shows_an_import_and_stops_with_its_parent(new_store, tmp_path):
    settings = new_store()
    follows, posts = tmp_path / "follows.tsv.gz", tmp_path / "posts.csv"
    follows.write_bytes(gzip.compress(b"follower\tfollowee\nada\tbo\n"))
    posts.write_text("id,author,created_at,text\n1,bo,01/02/2024,Hello\n")
    files = ["import", "network", "--follows", follows, "--posts", posts]
    with Process(settings, "--workers", 2) as server:
        public = f"{server.url}/api/v1/timelines/public"
        assert httpx.get(public).json() == []
        settings = settings | {"url": server.url}
        assert f"{posts}, line 2: '01/02/2024'" in refusal(settings, *files)
        added = chirrup(settings, *files, "--day-first").stdout
        assert added == "Added 2 accounts, 1 follow, 1 post and 0 likes\n"
        assert httpx.get(public).json()[0]["created_at"].startswith("2024-02-01")
        assert "no admin yet" in server.output()

        server.process.kill()
        wait_until(lambda: not is_open(server.port))


def test_endless_headers_are_refused_and_a_long_body_is_not(new_store):
    with Process(new_store()) as server:
        with socket.create_connection(("127.0.0.1", server.port), timeout=10) as client:
            client.sendall(b"GET /health HTTP/1.1\r\nX-Long: " + b"a" * MAX_HEAD_BYTES)
            assert b"400 Bad Request" in client.recv(1000)
        pieces = [b'{"client_name": "x", "redirect_uris": "app://x"', *[b" " * 30_000] * 4, b"}"]
        headers = {"content-type": "application/json"}
        answer = httpx.post(f"{server.url}/api/v1/apps", content=iter(pieces), headers=headers)
        assert answer.status_code == 200
    assert server.process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is told")
def test_a_page_on_loopback_takes_several_segments(new_store):
    with (
        Process(new_store()) as server,
        socket.create_connection(("127.0.0.1", server.port), timeout=10) as client,
    ):
        assert client.getsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG) <= 8960


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def test_verify_exits_1_until_rebuild_has_run(server):
    await (await server.person("ada")).post()

    async def damage(tx):
        await tx.execute("DELETE FROM counts")
        for consumer in "notifications", "retired":
            await set_aside(tx, consumer, Entry(0, id=5), "it broke")

    await server.core.write(0, damage)
    found = chirrup(server.settings, "verify", check=False)
    assert found.returncode == 1
    assert "counts: 1 wrong\n  posts of" in found.stdout
    assert "retired failed on event 5: it broke" in found.stdout
    repairs = chirrup(server.settings, "rebuild", "--drop-failed").stdout
    assert all(line in repairs for line in ("counts: 1 repaired", "handled 1", "dropped 1"))
    assert "counts: ok" in chirrup(server.settings, "verify").stdout


async def test_in_a_cluster_verify_sees_what_another_process_has_cached(new_cluster_store):
    server = await Server(**new_cluster_store()).start()
    try:
        ada = await server.person("ada")
        post = await ada.post("before")
        await ada.home()
        await server.core.write(0, lambda tx: tx.execute("UPDATE posts SET text = 'after'"))
        found = chirrup(server.settings, "verify", check=False)
        assert f"post {post['id']} is cached with other text" in found.stdout, found.stderr
        chirrup(server.settings, "rebuild")
        assert (await ada.home())[0]["content"] == "<p>after</p>"
    finally:
        await server.stop()


def test_mistakes_get_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "already in use" in refusal({"data": tmp_path}, "serve", "--port", port)
    assert "use one of" in refusal({"data": tmp_path, "registrations": "x"}, "token", "a")
    (tmp_path / "chirrup.db").write_text("These are somebody's notes.")
    assert str(tmp_path) in refusal({"data": tmp_path}, "token", "a")
    assert "data folder" in refusal({"data": tmp_path / "chirrup.db"}, "token", "a")


def test_the_demo_keeps_to_its_own_folder(tmp_path):
    real, own = tmp_path / "real", tmp_path / "demo"
    real.mkdir()
    settings = {"data": real, "database_url": "not used", "url": "https://real.example"}
    assert "your server's data folder" in refusal(settings, "demo", "--data", real)
    assert "not empty" in refusal(settings, "demo", "--data", tmp_path)
    seen = []
    for _ in range(2):
        with Process(settings, "--data", own, command="demo") as demo:
            posts = httpx.get(f"{demo.url}/api/v1/timelines/public?limit=40").json()
            assert posts[0]["url"].startswith(demo.url)
            assert httpx.get(f"{demo.url}/@demo").status_code == 200
            assert httpx.get(f"{demo.url}/api/v1/trends/tags").json()[0]["name"] == "aurora"
            wait_until(lambda: "Password" in demo.output())
            password = re.search(r"Password: (\S+)", demo.output())[1]
            seen.append((password, [post["id"] for post in posts]))
        assert demo.process.returncode == 0
    assert seen[0][0] == seen[1][0]
    assert seen[0][1][0] in seen[1][1]
    assert len({post["language"] for post in posts}) > 4
    assert len({post["created_at"][:13] for post in posts}) > 9
    assert all(any(post[part] for post in posts) for part in ("poll", "quote", "reblogs_count"))
    assert not (real / "chirrup.db").exists()
