import asyncio
import json
import stat
import zipfile

import pytest

from chirrup.backends.files.folder import FolderFiles
from chirrup.cli.backups import restoring, taking
from chirrup.cli.backups.restoring import check_backup, restore_backup
from chirrup.cli.backups.taking import take_backup
from chirrup.model.errors import Conflict, Invalid
from chirrup.store.schema import CURRENT_VERSION
from tests.support.checks import differences
from tests.support.media import download, stored_files, upload
from tests.support.process import chirrup
from tests.support.server import Server, ids

pytestmark = pytest.mark.embedded


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
async def saved(server, tmp_path):
    """A stopped server's folder, and its backup."""
    await (await server.person("ada")).post()
    await server.stop()
    data = server.core.settings.data
    (data / "chirrup.toml").write_text('title = "Then"')
    take_backup(data, tmp_path / "backup.zip", replace=False)
    return data, tmp_path / "backup.zip"


def rewritten(file, **changes):
    """A copy with sound checksums. Each change is a member's name, and its new bytes or None."""
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(file.with_name("other.zip"), "w") as new:
        for name, body in ({each: old.read(each) for each in old.namelist()} | changes).items():
            if body is not None:
                new.writestr(name, body)
    return file.with_name("other.zip")


def manifest_with(file, **changes):
    with zipfile.ZipFile(file) as archive:
        manifest = json.loads(archive.read("chirrup-backup.json"))
    return {"chirrup-backup.json": json.dumps(manifest | changes)}


async def test_a_busy_server_comes_back_whole(server, tmp_path):
    ada, bob = await server.people("ada bob")
    await bob.follow(ada)
    photo = await upload(ada)
    first = await ada.post("A heron", media_ids=[photo["id"]])
    await server.settle()
    data, file, new = server.core.settings.data, tmp_path / "backup.zip", tmp_path / "new"
    (data / "chirrup.toml").write_text('metrics_token = "a secret"')
    (data / "unheard-of").mkdir()
    (data / "unheard-of" / "model.onnx").write_bytes(b"weights")
    (data / "unheard-of" / "loop").symlink_to(data)

    backup = asyncio.create_task(asyncio.to_thread(chirrup, {"data": data}, "backup", file))
    posted = [first]
    while not backup.done():
        posted.append(await ada.post())
        await bob.act("favourite", posted[-1])
        await asyncio.sleep(0.02)
    await backup
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [file]
    refused = chirrup({"data": data}, "restore", file, "--replace", check=False)
    assert (refused.returncode, "Stop it first" in refused.stderr) == (1, True)
    chirrup({}, "restore", file, "--data", new)

    names = {path.name for path in new.iterdir()}
    assert names == {"chirrup.db", "chirrup.toml", "locks", "media", "unheard-of"}
    assert (new / "unheard-of" / "model.onnx").read_bytes() == b"weights"
    assert stat.S_IMODE((new / "chirrup.toml").stat().st_mode) == 0o600
    again = await Server(data=new).start()
    await again.run_jobs()
    kept = (await bob.on(again).scroll("timelines/home"))[::-1]
    assert len(kept) > 1
    assert ids(kept) == ids(posted)[: len(kept)]
    assert await download(again, photo["url"]) == await download(server, photo["url"])
    found = await bob.on(again).get("/api/v2/search", q="heron", type="statuses")
    assert ids(found["statuses"]) == [first["id"]]
    assert await differences(again) == []
    await again.stop()


async def test_a_file_deleted_meanwhile_is_still_in_the_backup(server, tmp_path, monkeypatch):
    photo = await upload(await server.person("ada"))
    data, before = server.core.settings.data, stored_files(server)
    copy_database = taking.copy_database

    def copy_and_then_delete(*paths):
        copy_database(*paths)
        asyncio.run(FolderFiles(data).delete_folder(before[0].parent.name))
        assert not before[0].exists()

    monkeypatch.setattr(taking, "copy_database", copy_and_then_delete)
    await asyncio.to_thread(take_backup, data, tmp_path / "backup.zip", replace=False)
    assert stored_files(server) == []
    restore_backup(tmp_path / "backup.zip", tmp_path / "new", replace=False)
    again = await Server(data=tmp_path / "new").start()
    assert await download(again, photo["url"])
    await again.stop()


def test_a_server_is_replaced_only_on_request_and_is_kept(saved):
    data, file = saved
    (data / "chirrup.toml").write_text('title = "Now"')
    before = contents(data)
    with pytest.raises(Conflict, match="--replace"):
        restore_backup(file, data, replace=False)
    assert contents(data) == before

    _, aside = restore_backup(file, data, replace=True)
    assert "Then" in (data / "chirrup.toml").read_text()
    assert "Now" in (aside / "chirrup.toml").read_text()
    assert (aside / "chirrup.db").read_bytes() == before[data / "chirrup.db"]
    assert take_backup(data, file, replace=True).files == 2


def test_a_folder_of_other_things_is_never_replaced(saved, tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(Invalid, match="is not Chirrup's"):
        restore_backup(saved[1], tmp_path, replace=True)


def test_a_bad_backup_is_refused_and_touches_nothing(saved, tmp_path):
    data, file = saved
    whole, before = file.read_bytes(), contents(data)
    flipped = whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]
    for body in b"", b"text", whole[:-1], whole[: len(whole) // 2], flipped:
        (tmp_path / "bad.zip").write_bytes(body)
        with pytest.raises(Invalid, match="damaged, cut short, or not a backup"):
            restore_backup(tmp_path / "bad.zip", data, replace=True)
    for changes, cause in [
        (manifest_with(file, format=CURRENT_VERSION + 1), "newer Chirrup"),
        (manifest_with(file, layout=2), "newer Chirrup"),
        ({"chirrup-backup.json": None}, "not a backup"),
        ({"data/chirrup.toml": None}, "not those that it lists"),
        ({"data/../outside": b"", **manifest_with(file, files=3)}, "no place"),
        ({"data/chirrup.db": b"no database" * 100}, "database in .* is damaged"),
    ]:
        with pytest.raises(Invalid, match=cause):
            restore_backup(rewritten(file, **changes), data, replace=True)
    assert contents(data) == before


def test_no_damage_to_its_index_passes_or_crashes(saved, tmp_path):
    _, file = saved
    whole, bad = file.read_bytes(), tmp_path / "bad.zip"

    def members(path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    for at in range(whole.index(b"PK\x01\x02"), len(whole)):
        bad.write_bytes(whole[:at] + bytes([whole[at] ^ 0x45]) + whole[at + 1 :])
        try:
            check_backup(bad)
        except Invalid:
            continue
        assert members(bad) == members(file)


async def test_a_restore_cut_short_stops_the_server_until_it_is_run_again(saved, monkeypatch):
    data, file = saved

    def stop_after_moving_aside(path):
        if path.name.startswith("replaced-"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "sync", stop_after_moving_aside)
        with pytest.raises(KeyboardInterrupt):
            restore_backup(file, data, replace=True)
    with pytest.raises(Invalid, match="cut short"):
        await Server(data=data).start()
    restore_backup(file, data, replace=True)
    again = await Server(data=data).start()
    assert len(await again.anonymous.get("timelines/public")) == 1
    await again.stop()


def test_a_backup_goes_only_where_it_is_safe(saved, tmp_path):
    data, file = saved
    for folder, target, cause in [
        (data, file, "exists"),
        (data, data / "backup.zip", "Write it elsewhere"),
        (data, tmp_path, "not a file"),
        (data, tmp_path / "no" / "backup.zip", "no folder"),
        (tmp_path / "empty", tmp_path / "new.zip", "no server"),
    ]:
        with pytest.raises(Invalid, match=cause):
            take_backup(folder, target, replace=False)


def test_a_cluster_is_sent_to_its_own_tools(tmp_path):
    settings = {"data": tmp_path, "database_url": "postgresql://127.0.0.1:1/chirrup"}
    assert "pg_dump" in chirrup(settings, "backup", tmp_path / "file", check=False).stderr
