"""Inputs that once broke a parser, with what they should give."""

import tarfile
import zipfile

import pytest

from chirrup.archives.texts import host_of, text_of
from chirrup.cli.backups.layout import DATABASE, FILES, MANIFEST
from chirrup.cli.backups.restoring import check_backup
from chirrup.media.pages import summarize
from chirrup.model.csv_tables import clean_id
from chirrup.model.dates import parse_date
from chirrup.model.errors import Invalid, Refusal
from chirrup.model.keywords import fold
from chirrup.model.normal_forms import compatible
from chirrup.model.settings import FILE_NAME, load_settings
from chirrup.moderation.classifiers.cascade import pieces
from chirrup.moderation.folding import plain
from chirrup.search.analysis import tokens_of
from tests.fuzz.files import table_lines, unpack
from tests.fuzz.targets import spliced
from tests.support.archives import bring, skipped, tweet, x_files, zipped


def test_a_pile_of_marks_is_cut_before_it_is_sorted():
    assert (
        compatible("x" + "\u0301\u0316" * 500 + "Ａ") == "x" + "\u0316" * 15 + "\u0301" * 15 + "A"
    )
    pile = "x" + "\u0301\uff9e" * 500
    assert fold(pile) == plain(pile) == pieces(pile)[0] == "x" + "\u3099" * 15 + "\u0301" * 15
    assert clean_id(pile) == pile
    assert len(tokens_of("x" + "\u0301\u0316\u200d" * 500)[0].spelling) == 31


def test_a_character_reference_may_have_any_number_of_digits():
    assert text_of(f"&#{'0' * 5000}98; &#{'9' * 5000}; &#{'0' * 5000};") == "b \ufffd \ufffd"


def test_a_host_is_no_longer_than_a_real_one():
    assert host_of(f"https://{'a' * 253}:65535/users/ada") == f"{'a' * 253}:65535"
    assert host_of(f"https://{'a' * 5000}/users/ada") == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0001-01-01T00:00:00+01:00", "outside the years 1 to 9999"),
        ("9999-12-31T23:59:59-01:00", "outside the years 1 to 9999"),
        ("1 May 2024 1:" + "9" * 40, "not a whole date"),
        ("2024 " + "1." * 5000, "too long for a date"),
    ],
    ids=lambda text: text[:30],
)
def test_impossible_dates_are_refused(text, cause):
    with pytest.raises(Invalid, match=cause):
        parse_date(text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('url = "http://["', "CHIRRUP_URL cannot be"),
        ('url = "http://a.example:port"', "CHIRRUP_URL cannot be .* Port"),
        ('url = "https://例え.jp"', "the xn-- form"),
        ('media_url = "https:///media"', "CHIRRUP_MEDIA_URL cannot be"),
        ('media_url = "https://a.example/\\n"', "CHIRRUP_MEDIA_URL cannot be"),
        (f'max_follows = "{2**63}"', "CHIRRUP_MAX_FOLLOWS is too large"),
        ("title = 0x" + "9" * 5000, "CHIRRUP_TITLE is too large"),
        ("title = " + "9" * 5000, "not valid TOML"),
        ("title = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_settings_that_could_not_work_are_refused_at_the_start(tmp_path, line, cause):
    (tmp_path / FILE_NAME).write_text(line)
    with pytest.raises(Invalid, match=cause):
        load_settings(tmp_path)


def header(kind, content=b"", size=None):
    entry = tarfile.TarInfo("a")
    entry.type, entry.size = kind, size or len(content)
    return entry.tobuf(tarfile.GNU_FORMAT) + content + bytes(-len(content) % 512)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (header(tarfile.GNUTYPE_LONGNAME, b"a") * 1000, "headers are over 32 KiB"),
        (header(tarfile.XHDTYPE, b"1" * 40_000), "headers are over 32 KiB"),
        (header(tarfile.XHDTYPE, b"21 GNU.sparse.map=a,\n"), "a header cannot be read"),
        (header(tarfile.DIRTYPE, size=-(2**40)), "a size is below zero"),
    ],
    ids=["chained", "long", "wrong", "negative"],
)
def test_a_tar_with_absurd_headers_is_refused(start, cause):
    with pytest.raises(Refusal, match=cause):
        unpack(start + header(tarfile.REGTYPE))


def test_a_file_cannot_begin_past_the_end_of_its_zip():
    entry = zipfile.ZipInfo("outbox.json")
    entry.extra = b"\x01\x00\x08\x00" + b"\xfe" * 8
    with pytest.raises(Invalid, match="begins outside the archive"):
        unpack(zipped({entry: ""}).replace(bytes(4) + b"outbox", b"\xff" * 4 + b"outbox"))


async def test_one_post_from_x_cannot_grow_without_bound(server):
    links = {"urls": [{"url": "https://t.co/a", "expanded_url": "https://a.example/" * 10**5}]}
    swollen = tweet(1, "https://t.co/a " * 4000, entities=links)
    crowded = tweet(2, "Look", entities={"media": [{}] * 1000})
    summary = await bring(await server.person("ada"), x_files(swollen, crowded))
    assert skipped(summary) == {
        "posts longer than 63,206 characters": 1,
        "media files missing from the archive": 4,
        "media files past a post's 4": 46,
    }


def test_a_broken_tag_does_not_cost_a_page_its_preview():
    assert summarize(b'<meta "><![le[ "><title>Cats</title>', None).title == "Cats"


def test_a_backup_with_a_damaged_listing_is_refused(tmp_path):
    manifest = '{"layout":1,"format":1,"version":"1","files":1}'
    files = {FILES + DATABASE: b"\0\0\5\0" + b"\xff" * 20, MANIFEST: manifest}
    whole = zipped(files, zipfile.ZIP_STORED)
    listing = whole.index(b"PK\1\2")
    for place, byte, cause in (46, b"\0", "has no place"), (10, b"\x0e", "unusual compression"):
        (tmp_path / "backup").write_bytes(spliced(whole, [(listing + place, 1, byte)]))
        with pytest.raises(Invalid, match=cause):
            check_backup(tmp_path / "backup")


def test_a_profile_link_has_a_host_that_an_address_could_have():
    lines = table_lines("blocks", b"Account address\nhttps://a|b/@ada\nhttps://b.example/@ben")
    assert [line.address for line in lines] == ["ben@b.example"]
