"""The real commands, and real processes that are killed."""

import asyncio
import os
import pty
import stat
import subprocess
from functools import partial

import psutil

from chirrup.actions.importing.archive import UNANSWERED
from tests.support.archives import send_import, tweet, x_files, zipped
from tests.support.checks import differences
from tests.support.media import recording
from tests.support.process import COMMAND, Process, chirrup, environment
from tests.support.search import found
from tests.support.waiting import until

POSTS = 1500


def archive():
    """One thread. The video waits for a process of its own, which leaves time for a kill."""
    tweets = [
        tweet(n, f"word{n}", in_reply_to_status_id_str=str(n - 1)) for n in range(1, POSTS + 1)
    ]
    tweets[1200]["tweet"]["entities"] = {"media": [{"type": "video"}]}
    return zipped(x_files(*tweets) | {"data/tweets_media/1201-a.mp4": recording()})


async def first_count(person):
    async def count():
        return (await person.get(f"accounts/{person.id}"))["statuses_count"]

    await until(count, "the first batch is written")
    return await count()


async def check_whole(server, ada):
    [last] = await ada.get(f"accounts/{ada.id}/statuses", limit=1)
    assert last["account"]["statuses_count"] == POSTS
    assert len(await ada.get(f"accounts/{ada.id}/statuses", only_media=True)) == 1
    await server.settle()
    if server.core.search_index:  # the tests' cluster has none
        [after_the_kill] = await found(ada, "word1001")
        parent_id = (await ada.get(f"statuses/{after_the_kill}"))["in_reply_to_id"]
        assert await found(ada, "word1000") == [parent_id]
    assert await differences(server) == []


async def test_a_killed_import_goes_on_and_an_export_is_private(server, tmp_path):
    ada, settings, path = await server.person("ada"), server.settings, tmp_path / "x.zip"
    path.write_bytes(archive())
    command = [*COMMAND, "import", "archive", "ada", str(path)]
    process = await asyncio.create_subprocess_exec(
        *command, env=environment(settings), stdout=subprocess.DEVNULL
    )
    assert await first_count(ada) == 1000
    process.kill()
    await process.wait()
    assert await differences(server) == []

    said = chirrup(settings, "import", "archive", "ada", path).stdout
    assert (
        said
        == f"Added 500 posts, 1 media file\nSkipped 1,000 posts imported before\n{UNANSWERED}\n"
    )
    await check_whole(server, ada)
    said = chirrup(settings, "export", "ada", path).stdout
    assert said.startswith("Exported 1,500 posts, 1 media file\n")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


async def test_a_background_import_survives_its_server(server):
    ada = await server.person("ada")
    path = f"chirrup/transfers/{(await send_import(ada, archive())).json()['id']}"
    with Process(server.settings) as first:
        assert await first_count(ada) == 1000
        children = psutil.Process((first.worker or first).process.pid).children()
        first.kill()
    assert children
    assert not [each for each in psutil.wait_procs(children, 1)[1] if each.status() != "zombie"]
    assert (await ada.get(path))["state"] == "running"
    await server.run_jobs()
    assert (await ada.get(path))["state"] == "done"
    await check_whole(server, ada)


async def test_csv_files_by_command(server, tmp_path):
    await server.people("ada bo")
    path = tmp_path / "in.csv"
    path.write_text("bo@old.example\n")
    arguments = ("import", "csv", "ada", "blocks", path, "--old-domain", "old.example")
    assert chirrup(server.settings, *arguments).stdout == "Added 1 block\n"
    chirrup(server.settings, "export", "ada", path, "--csv", "blocks")
    assert path.read_text() == "bo@chirrup.test\n"


def test_a_dry_run_says_what_is_private_and_writes_nothing(new_store, tmp_path):
    settings, file = new_store(), tmp_path / "x.zip"
    tweets = tweet(1, "one"), tweet(2, "two", year=2023)
    file.write_bytes(zipped(x_files(*tweets, twitter_circle=[{"twitterCircle": {"id": "5"}}])))
    chirrup(settings, "account", "create", "ada")
    said = chirrup(settings, "import", "archive", "ada", file, "--dry-run").stdout
    assert said.startswith("The archive holds 1 public post, 1 direct post\n")
    assert "Twitter Circle" in said
    keyboard, terminal = pty.openpty()
    command = [*COMMAND, "import", "archive", "ada", str(file)]
    run = partial(subprocess.run, command, env=environment(settings), stdin=terminal)
    asked = run(stdout=terminal, stderr=subprocess.PIPE)
    piped = run(stdout=subprocess.PIPE, stderr=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert (asked.returncode, b"--not-protected" in asked.stderr) == (1, True)
    assert (piped.returncode, piped.stdout) == (1, b"")
    answers = "--no-circle", "--not-protected"
    assert chirrup(settings, "import", "archive", "ada", file, *answers).stdout == "Added 2 posts\n"
