import gzip
import io
import stat
import tarfile
import tempfile
import zipfile

import pytest

from chirrup.archives import containers, json_lists, shelf
from chirrup.archives.containers import Member, opened_archive
from chirrup.archives.json_lists import items_in
from chirrup.model.errors import Refusal
from tests.support.archives import bring, posts_of, script, tarred, tweet, x_files, zipped

FILES = {"data/tweets.js": "x = [1, 2]", "data/tweets_media/1-a.jpg": "picture"}


def within(folder, files=FILES):
    return {f"{folder}/{name}": content for name, content in files.items()}


def read(archive, spare_bytes=2**40):
    source = io.BytesIO(archive) if isinstance(archive, bytes) else archive
    with opened_archive(source, tempfile.TemporaryFile, spare_bytes) as members:
        return {name: member.open().read().decode() for name, member in members.items()}


@pytest.mark.parametrize(
    "archive",
    [
        zipped(FILES),
        tarred(within(".")),
        gzip.decompress(tarred(FILES)),
        zipped(within("My archive") | within("__MACOSX/My archive")),
        zipped({name.replace("/", "\\").upper(): content for name, content in FILES.items()}),
        zipped({"Downloads/twitter.zip": zipped(within("twitter"))}),
        tarred({"a.zip": zipped({"b.tar.gz": tarred(FILES)})}),
    ],
    ids=range(7),
)
def test_an_archive_reads_the_same_however_it_was_packed(archive):
    assert read(archive) == FILES


def test_a_folder_is_an_archive_unless_it_holds_a_link(tmp_path):
    zipfile.ZipFile(io.BytesIO(zipped(within("inner")))).extractall(tmp_path / "unpacked")
    assert read(tmp_path / "unpacked") == FILES
    (tmp_path / "unpacked/inner/data/account.js").symlink_to(tmp_path)
    with pytest.raises(Refusal, match="is a link"):
        read(tmp_path / "unpacked")


def zip_link():
    entry = zipfile.ZipInfo("data/account.js")
    entry.external_attr = stat.S_IFLNK << 16
    return entry


def tar_entry(type, size=0):
    entry = tarfile.TarInfo("entry")
    entry.type, entry.linkname, entry.size = type, "elsewhere", size
    return entry


def tar_claiming(type, size):
    return gzip.compress(tar_entry(type, size).tobuf(tarfile.GNU_FORMAT) + bytes(1024))


REFUSED = {
    "leads out": [
        zipped(FILES | {name: ""}) for name in ("../x", "/x", "a/../../x", "..\\x", "C:x")
    ]
    + [tarred(FILES | {"../x": ""})],
    "is a link": [zipped(FILES | {zip_link(): "x"})]
    + [
        tarred(FILES | {tar_entry(t): ""})
        for t in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE)
    ],
    "more than 64 GiB": [tar_claiming(tarfile.REGTYPE, 2**40)],
    "100 times its size": [tar_claiming(tarfile.REGTYPE, 2**32)],
    "headers are over": [tar_claiming(tarfile.GNUTYPE_LONGNAME, 2**32)],
    "inside more than 2": [zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(FILES)})})})],
    "several archives": [zipped(within("a") | within("b")), zipped({"a.zip": "", "b.zip": ""})],
    "damaged or cut short": [zipped(FILES)[:-30], tarred(FILES)[:-60], gzip.compress(b"text")],
    "compression is unusual": [zipped(FILES, zipfile.ZIP_BZIP2)],
    "neither a Mastodon": [zipped({"notes.txt": ""})],
    "not a ZIP": [b"<html>"],
    "is empty": [b""],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    for archive in REFUSED[cause]:
        with pytest.raises(Refusal, match=cause):
            read(archive)


def test_unpacking_never_fills_the_disk():
    assert read(zipped(FILES), spare_bytes=10) == FILES
    with pytest.raises(Refusal, match="no room"):
        read(tarred(FILES), spare_bytes=10)


async def test_too_much_text(server, monkeypatch):
    monkeypatch.setattr(shelf, "MAX_TEXT_BYTES", 100)
    with pytest.raises(Refusal, match="posts come to more than"):
        await bring(await server.person("ada"), x_files(tweet(1, "a" * 100)))


def test_too_many_files(monkeypatch):
    monkeypatch.setattr(containers, "MAX_FILES", 1)
    with pytest.raises(Refusal, match="more than 1 files"):
        read(zipped(FILES))


def items(text, key=None):
    data = text.encode() if isinstance(text, str) else text
    return list(items_in({"f": Member(len(data), lambda: io.BytesIO(data))}, "f", key))


@pytest.mark.parametrize("chunk", range(30, 45))
def test_json_reads_the_same_wherever_its_chunks_end(monkeypatch, chunk):
    monkeypatch.setattr(json_lists, "_CHUNK", chunk)
    listed = '[\r\n {"a": "é \\u00e9 ]"} , 123456789,"x",true, [ ] ]'
    expected = [{"a": "é é ]"}, 123456789, "x", True, []]
    assert items(f"\ufeffwindow.YTD.tweets.part0 = {listed};") == expected
    assert items(f'{{"b": {{"k": [0]}}, "n": 1234567890123456, "k": {listed}}}', "k") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"a": 1},\n{"a": ', "f, line 3: Not valid JSON"),
        ("[1, 2", "ends too soon"),
        ("[" * 100_000, "nested too deeply"),
        ("[" + " " * 5_000_000 + "]", "characters long"),
        ('["' + "a" * 5_000_000 + '"]', "characters long"),
        ("[" + "1" * 5000 + "]", "number is too long"),
        ("[]".encode("utf-16"), "not UTF-8"),
    ],
    ids=range(7),
)
def test_faulty_json_is_named(text, cause):
    with pytest.raises(Refusal, match=cause):
        items(text)


async def test_a_damaged_archive_changes_nothing(server):
    ada = await server.person("ada")
    cut = script("tweets", [tweet(2, "b"), tweet(3, "c")])[:-20]
    with pytest.raises(Refusal, match=r"tweets-part1\.js, line"):
        await bring(ada, x_files(tweet(1, "a")) | {"data/tweets-part1.js": cut})
    assert await posts_of(ada) == []
    assert (await bring(ada, x_files())).lines() == ["Added nothing"]
