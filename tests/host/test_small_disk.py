"""A server on a tmpfs of its own, with no privileges, so that root too is held to permissions."""

import asyncio
import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from bench.services.service import free_port
from tests.support import process
from tests.support.media import picture, recording
from tests.support.process import Process, chirrup
from tests.support.waiting import until


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """The data folder as commands see it, and the way to it from here."""
    data = tmp_path / "data"
    data.mkdir()
    script = 'mount -t tmpfs -o size=24m,mode=700 none "$0" && echo && exec cat'
    with subprocess.Popen(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script, data],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        assert holder.stdout.readline(), "This needs user namespaces"
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        plain = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        monkeypatch.setattr(process, "COMMAND", [*enter, *plain, *process.COMMAND])
        yield data, Path(f"/proc/{holder.pid}/root{data}")


@contextlib.contextmanager
def filled(folder, *, leaving=0):
    with (folder / "ballast").open("wb", buffering=0) as file:
        with contextlib.suppress(OSError):
            while file.write(bytes(4096)):
                pass
        file.truncate(file.tell() - leaving)
    yield
    (folder / "ballast").unlink()


@contextlib.contextmanager
def read_only(folder):
    subprocess.run(["chmod", "-R", "u-w", folder], check=False)  # files come and go
    yield
    subprocess.run(["chmod", "-R", "u+w", folder], check=False)


def assert_refused(response, reason):
    assert (response.status_code, reason in response.text) == (503, True), response.text


async def test_a_full_disk_and_then_a_read_only_one(disk, tmp_path):
    data, folder = disk
    settings, photo = {"data": data}, picture()
    with Process(settings) as server, server.client(server.token("ada")) as ada:
        posted = []

        def post():
            response = ada.post("statuses", data={"status": f"A heron {os.urandom(100).hex()}"})
            if response.is_success:
                posted.append(response.json()["id"])
            return response

        def upload(content):
            return ada.post(f"{server.url}/api/v2/media", files={"file": content})

        def is_whole():
            found = ada.get(f"{server.url}/api/v2/search?q=heron&type=statuses&limit=40").json()
            return {each["id"] for each in found["statuses"]} == set(posted)

        def assert_reads_work():
            home = ada.get("timelines/home", params={"limit": 40}).json()
            assert [each["id"] for each in home] == posted[::-1]
            assert ada.get(url).status_code == 200
            assert ada.get(f"{server.url}/@ada").status_code == 200

        url = upload(photo).json()["url"]
        post()
        await until(is_whole, "the first post is indexed")

        # Room for the file as it is sent, but not for what is made of it.
        with filled(folder, leaving=4096):
            assert_refused(upload(photo), "No space left")
        film = upload(recording()).json()["id"]
        with filled(folder):
            assert_refused(upload(photo), "No space left")
            await until(lambda: not post().is_success, "the WAL has no room")
            assert_refused(post(), "disk is full")
            assert_reads_work()
            assert "Make room" in chirrup(settings, "doctor", check=False).stdout
            chirrup(settings, "backup", tmp_path / "rescued.zip")
        assert post().is_success
        await until(is_whole, "search has caught up")
        await until(lambda: ada.get(f"media/{film}").raise_for_status().json()["url"], "it plays")

        with read_only(folder):
            assert_refused(upload(photo), "Permission denied")
            post()  # the database is open already
            await until(lambda: "Cannot write the search index" in server.output(), "it is logged")
            assert_reads_work()
            assert "cannot be written" in chirrup(settings, "doctor", check=False).stdout
            refused = chirrup(settings, "token", "ada", check=False).stderr
            assert refused.startswith("chirrup: Cannot use the data folder")
        assert upload(photo).is_success
        await until(is_whole, "search has caught up again")
        await asyncio.to_thread(chirrup, settings, "verify")
        assert list((folder / "scratch").iterdir()) == []
    assert "Cannot write the database" in server.output()
    assert "Traceback" not in server.output(), server.output()


def test_a_backup_that_does_not_fit_leaves_no_file(disk, new_embedded_store):
    (small, folder), settings = disk, new_embedded_store()
    chirrup(settings, "account", "create", "ada")
    (settings["data"] / "large").write_bytes(bytes(2**22))
    for leaving in 4096, 2**21:
        with filled(folder, leaving=leaving):
            refused = chirrup(settings, "backup", small / "backup.zip", check=False)
            assert refused.stderr.startswith("chirrup: Cannot ")
            assert [path.name for path in folder.iterdir()] == ["ballast"]


def test_a_stopped_server_says_why_it_cannot_start_and_can_be_saved(disk, tmp_path):
    data, folder = disk
    settings = {"data": data}
    chirrup(settings, "account", "create", "ada")
    for trouble in read_only, filled:
        with trouble(folder):
            refused = chirrup(settings, "serve", "--port", free_port(), check=False)
            assert refused.stderr.startswith(f"chirrup: Cannot use the data folder {data}")
            if trouble is read_only:
                chirrup(settings, "backup", tmp_path / "rescued.zip")
    chirrup(settings, "token", "ada")
    chirrup({"data": tmp_path / "new"}, "restore", tmp_path / "rescued.zip")
    chirrup({"data": tmp_path / "new"}, "token", "ada")
