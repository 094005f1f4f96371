"""Targets for the files that people bring."""

import copy
import gzip
import io
import json
import tarfile
import tempfile
import zipfile
from contextlib import suppress

import msgspec

from chirrup.archives import csv_files
from chirrup.archives.containers import Member, opened_archive
from chirrup.archives.history import History
from chirrup.archives.json_lists import items_in
from chirrup.archives.mastodon import MastodonArchive
from chirrup.archives.shelf import Shelf
from chirrup.archives.twitter import TwitterArchive
from chirrup.cli.backups import layout
from chirrup.cli.backups.restoring import check_backup
from chirrup.media.child.boxes import Reader, top_level
from chirrup.media.formats import format_of_file
from chirrup.media.pages import summarize
from chirrup.model import clock
from chirrup.model.errors import Refusal
from chirrup.model.transfers import Choices, Progress, Summary
from tests.fuzz.targets import target
from tests.fuzz.typed import saved
from tests.support.archives import OLD, mastodon_files, toot, tweet, x_files, zipped

BINARY = "\udcff¦\udc80¦\x01¦\x0e¦\x0c¦\udcff\udcff\udcff\udcff¦\0\0\0\0¦\0\0\0\x01"
VALUES = (
    "null¦true¦[]¦{}¦-1¦1e999¦NaN¦\\ud83d¦\\u0000¦\n1 ¦\n7 ¦\n23 ¦\n40 ¦&#¦https://t.co/a ¦@a ¦"
    "9999-12-31T23:59:59-23:00¦0001-01-01T00:00:00Z"
)
WHEN = "2019-03-01T00:02:00Z"
MEDIUM = {"url": "https://t.co/m", "type": "video", "media_url": "a/b.jpg", "alt_text": "A cat"}
X_ARCHIVE = {
    "tweets": [
        tweet(
            2,
            "@ben Long &amp; https://t.co/a https://t.co/m",
            2019,
            lang="en",
            in_reply_to_status_id_str="1",
            entities={"urls": [{"url": "https://t.co/a", "expanded_url": "https://a.example"}]},
            extended_entities={"media": [MEDIUM]},
            edit_info={"edit": {"initialTweetId": "1"}},
        )
    ],
    "note_tweet": [{"noteTweet": {"createdAt": WHEN, "core": {"text": "Long and more"}}}],
    "profile": [{"profile": {"description": {"bio": "Hi", "website": "https://a.example"}}}],
    "protected_history": [{"protectedAt": WHEN, "action": "Unprotect"}],
}
MASTODON_ARCHIVE = {
    "actor": {"id": OLD, "name": "Ada", "summary": "<p>Hi</p>", "icon": {"url": "a.png"}},
    "items": [
        toot(
            2,
            "<p>Hi @ben</p>",
            summary="Mind",
            updated=WHEN,
            endTime=WHEN,
            inReplyTo=f"{OLD}/statuses/1",
            quote=f"{OLD}/statuses/1",
            contentMap={"en": "Hi"},
            attachment=[{"url": "a.png", "name": "A cat", "focalPoint": [0.5, 0]}],
            tag=[{"name": "@ben", "chirrup:accountId": "5"}],
            oneOf=[{"name": "Yes", "replies": {"totalItems": 1}}, {"name": "No"}],
            votersCount=1,
        ),
        {"type": "Announce", "published": WHEN, "object": f"{OLD}/statuses/2"},
    ],
}


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def edited(document, text):
    """Each line of the text is the number of a place in the document, and its new value."""
    document = copy.deepcopy(document)
    places = [(node, key) for node, key in _places(document) if node is not document]
    for line in text.split("\n")[:20]:
        number, _, value = line.partition(" ")
        for spelling in value, f'"{value}"':
            with suppress(ValueError, RecursionError):
                node, key = places[int(number) % len(places)]
                json.dumps([[[[[[[[[[new := json.loads(spelling)]]]]]]]]]])
                node[key] = new
                break
    return document


def _edits_of(document):
    places = [node[key] for node, key in _places(document) if node is not document]
    return [f"{number} {value}" for number, value in enumerate(places) if type(value) in (str, int)]


def x_archive_files(text):
    return x_files(**edited(X_ARCHIVE, text)) | {"data/tweets_media/2-b.mp4": ""}


def mastodon_archive_files(text):
    document = edited(MASTODON_ARCHIVE, text)
    return mastodon_files(*document["items"], **document["actor"])


def _members(files):
    files = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return {name: Member(len(data), lambda d=data: io.BytesIO(d)) for name, data in files.items()}


def _read_history(open_source):
    with tempfile.TemporaryFile() as spool:
        shelf, summary = Shelf(spool), Summary()
        source, history = open_source(summary, shelf), History(shelf)
        list(history.read(source, summary))
        assert sorted(history.in_order()) == list(range(len(history)))
        for post in map(history.post, range(len(history))):
            assert "\0" not in post.text + post.warning
            clock.iso(post.edited_at or post.moment)
        stored = msgspec.structs.replace(source.profile, avatar="", header="")
        msgspec.json.encode([summary, stored, source.domain, *source.marked("pins")])


@target(*_edits_of(X_ARCHIVE), pieces=VALUES)
def x_archive(text):
    members = _members(x_archive_files(text))
    _read_history(
        lambda summary, shelf: TwitterArchive(members, Choices(), summary, Progress(), shelf)
    )


@target(*_edits_of(MASTODON_ARCHIVE), pieces=VALUES)
def mastodon_archive(text):
    members = _members(mastodon_archive_files(text))
    _read_history(lambda summary, _: MastodonArchive(members, summary, Progress()))


@target(
    b'[1.5e3, {"a": ["b\\n", null]}, -2]', b"a.b = [[], 1]", pieces='1,¦]¦}¦{"a":¦\\ud83d¦\udcff'
)
def json_list(data):
    try:
        expected = json.loads(data.decode())
    except (ValueError, RecursionError):
        expected = None
    try:
        found = list(items_in(_members({"a": data}), "a"))
    except Refusal:
        assert not isinstance(expected, list) or data.count(b"[") > 100
    else:
        assert not isinstance(expected, list) or repr(found) == repr(expected)


def table_lines(table, data):
    return csv_files.read_lines(table, io.BufferedReader(io.BytesIO(data)), "a.csv", Summary())


@target(
    b'Account address,Show boosts,Languages\nada@a.example,true,"en, de"\n',
    b'"=Friends; old"\t@ben\r\n\'+x\thttps://a.example/@cy\r\n',
    gzip.compress(b"#uri\nhttps://a.example/1\n", mtime=0),
    pieces=';¦|¦""¦=¦@¦a,b\n¦List name¦\udcff',
)
def table(data):
    for name in csv_files.LAYOUTS:
        with suppress(Refusal):
            table_lines(name, data)
    rows = []
    with suppress(Refusal):
        rows = [(line.title, line.address) for line in table_lines("lists", data)]
    again = table_lines(
        "lists", b"List name,Account address\n" + csv_files.written("lists", rows, is_first=True)
    )
    assert [(line.title, line.address) for line in again] == rows


def unpack(data):
    with opened_archive(io.BytesIO(data), tempfile.TemporaryFile, 2**24) as members:
        for name, member in members.items():
            assert not {"", ".", ".."} & set(name.split("/"))
            with member.open() as file:
                assert len(file.read(2**24)) <= member.size


def _zip(files, method=zipfile.ZIP_STORED):
    """With no date, so that it is the same in every run."""
    entries = {zipfile.ZipInfo(name): content for name, content in files.items()}
    for entry in entries:
        entry.compress_type = method
        entry.extra = b"\x01\x00\x18\x00" + b"\xfe" * 24  # read only if a size says to
    return zipped(entries)


def _tar(format, *names):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=format) as archive:
        for name in names:
            entry = tarfile.TarInfo(name)
            entry.size = 2
            archive.addfile(entry, io.BytesIO(b"[]"))
        return packed.getvalue()


@target(
    _zip({"é/outbox.json": "[]" * 9}, zipfile.ZIP_DEFLATED),
    _zip({"a.zip": _zip({"data/tweets.js": "[]"})}),
    pieces=BINARY,
)
def zip_file(data):
    unpack(data)


@target(
    _tar(tarfile.PAX_FORMAT, "é/outbox.json"),
    _tar(tarfile.GNU_FORMAT, "a" * 100 + "/outbox.json"),
    pieces=f"{BINARY}¦S¦L¦x¦g¦7777777¦11 size=-1\n¦21 GNU.sparse.map=a,\n¦22 GNU.sparse.size=a1\n",
)
def tar_file(data):
    blocks = [bytearray(data[at : at + 512]) for at in range(0, len(data), 512)]
    for block in blocks:
        if block[257:262] == b"ustar":  # or nearly every change would end at the checksum
            block[148:156] = b"%06o\0 " % (sum(block[:148] + block[156:]) + 8 * ord(" "))
    unpack(b"".join(blocks))


@target("a/data/tweets.js\na/b.png", pieces="../¦./¦a/¦C:¦outbox.json¦.zip¦__MACOSX/¦-part1")
def member_names(text):
    names = text[:9000].split("\n")[:9]
    with suppress(Refusal):
        unpack(_tar(tarfile.PAX_FORMAT, *names))
    unpack(_zip({name.partition("\0")[0] or "a": "[]" for name in names}))


@target(
    _zip(
        {
            layout.FILES + layout.DATABASE: "a" * 20,
            layout.MANIFEST: '{"layout":1,"format":1,"version":"1","files":1}',
        },
        zipfile.ZIP_DEFLATED,
    ),
    pieces=BINARY,
)
def backup(data):
    check_backup(saved(data))


@target(
    b"\0\0\0\x0cftypheic\0\0\0\x01meta" + bytes(7) + b"\x18\0\0\0\x08pitm",
    b"ID3\4\0\0\0\0\0\1.fLaC",
    pieces=f"{BINARY}¦\0\0\0\x08free¦mdat",
)
def boxes(data):
    path = saved(data)
    with suppress(EOFError):  # which the media process reports as damage
        assert all(0 < start <= end <= len(data) for _, start, end in top_level(path))
    with suppress(EOFError):
        assert sum(len(box.data) + 8 for _, box in Reader(data).boxes()) <= len(data)
    format_of_file(path)


@target(
    b'<meta charset=utf-8><title>a &#98;</title><meta property="og:title" content="&#99;">',
    pieces="<meta ¦<!--¦<script>¦<title>¦&#¦&#x¦cp037¦utf-16¦iso2022_jp¦\x1b¦<![¦\udcff\udcfe",
)
def web_page(data):
    assert "\0" not in "".join(summarize(data, None)).encode().decode()
