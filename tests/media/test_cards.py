"""Every name here is resolved by the test, to a server that the test starts on loopback."""

import asyncio
import gzip
from collections import Counter

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from chirrup.media import fetching
from chirrup.media.fetching import Fetcher, Unfetchable, is_public
from chirrup.media.pages import summarize
from chirrup.model import clock
from tests.support.media import QUARTERS, image_at, picture, quarters_of, stored_files, upload
from tests.support.process import chirrup

OPEN = "127.0.0.1"  # the tests' fetcher takes this, and no other, for a public address
ARTICLE = """<title>Not this</title><meta name="twitter:title" content="Nor this">
<meta property="og:title" content="A &amp; <B>"><meta name=description content='All about it'>
<meta property="og:site_name" content="The Daily"><meta property="og:url" content="/other">
<meta property="og:image" content="picture"><meta property="og:image:alt" content="A flag">"""


class Site:
    def __init__(self, host):
        self.visits = Counter()
        self.pages = {}
        self.server = RawTestServer(self._answer, host=host)

    def serve(self, path, body="", status=200, **headers):
        headers = {"Content-Type": "text/html"} | {
            k.replace("_", "-"): v for k, v in headers.items()
        }
        self.pages[path] = body.encode() if isinstance(body, str) else body, status, headers
        return self.url(path)

    def url(self, path, host="news.example"):
        return f"http://{host}:{self.server.port}{path}"

    async def _answer(self, request):
        self.visits[request.path] += 1
        body, status, headers = self.pages.get(request.path, (b"", 404, {}))
        if callable(body):
            body = await body()
        return web.Response(body=body, status=status, headers=headers)


async def resolve(host):
    return [OPEN]


@pytest.fixture
async def site():
    site = Site(OPEN)
    async with site.server:
        yield site


@pytest.fixture
def fetcher(monkeypatch):
    monkeypatch.setattr(fetching, "FETCHER", Fetcher(resolve, OPEN.__eq__))
    return fetching.FETCHER


@pytest.fixture
async def ann(start_server, fetcher):
    return await (await start_server(link_cards=True)).person("ann")


async def card_of(person, status):
    await person.server.run_jobs()
    return (await person.get(f"statuses/{status['id']}"))["card"]


async def test_a_link_is_fetched_once_and_its_picture_kept_here(ann, site):
    url = site.serve("/story", ARTICLE)
    site.serve("/picture", picture())
    first, second = await ann.post(f"Read {url}."), await ann.post(url)
    assert (first["card"], site.visits) == (None, {})

    card = await card_of(ann, first)
    third = await ann.post(f"{url} again, and {site.url('/more')}")

    assert card == await card_of(ann, second) == await card_of(ann, third)
    assert site.visits == {"/story": 1, "/picture": 1}
    words = [card[key] for key in ("url", "title", "description", "provider_name")]
    assert words == [url, "A & <B>", "All about it", "The Daily"]
    assert (card["width"], card["height"], card["image_description"]) == (40, 20, "A flag")
    assert quarters_of(await image_at(ann.server, card["image"])) == QUARTERS
    assert "A &amp; &lt;B&gt;" in (await ann.server.http.get(first["url"])).text

    for status, files in (first, 1), (second, 1), (third, 0):
        await ann.delete(status)
        await ann.server.run_jobs()
        assert len(stored_files(ann.server)) == files


async def test_an_edit_that_changes_the_link_changes_the_card(ann, site):
    x, y = site.serve("/x", "<title>X</title>"), site.serve("/y", "<title>Y</title>")
    status = await ann.post(x)
    assert (await card_of(ann, status))["title"] == "X"

    async def edit(text):
        return (await ann.ok("PUT", f"statuses/{status['id']}", status=text))["card"]

    assert (await edit(f"Still {x}"))["title"] == "X"
    assert await edit(y) is None
    assert (await card_of(ann, status))["title"] == "Y"
    assert await edit("No link") is await card_of(ann, status) is None


async def test_a_card_that_arrives_after_an_edit_is_dropped(ann, site):
    async def slowly():
        await ann.ok("PUT", f"statuses/{status['id']}", status=site.serve("/y", "<title>Y</title>"))
        return b"<title>X</title>"

    status = await ann.post(site.serve("/x", slowly))

    assert (await card_of(ann, status))["title"] == "Y"


async def test_a_failure_is_tried_again_only_for_a_later_post(ann, site, advance_clock):
    url = site.serve("/page", status=500)
    for _ in "12":
        assert await card_of(ann, await ann.post(url)) is None
    site.serve("/page", ARTICLE)
    site.serve("/picture", "<svg/>")
    advance_clock(2 * clock.HOUR)

    card = await card_of(ann, await ann.post(url))

    assert (card["title"], card["image"], site.visits["/page"]) == ("A & <B>", None, 2)


async def test_a_site_whose_name_is_not_valid_punycode(ann, site):
    site.serve("/story", "<title>A story</title>")
    url = site.serve("/short", status=302, Location=site.url("/story", "xn--a.example"))

    card = await card_of(ann, await ann.post(url))

    assert (card["title"], card["provider_name"]) == ("A story", "xn--a.example")


async def test_links_that_are_never_fetched(ann, site, start_server, tmp_path):
    url = site.serve("/page", ARTICLE)
    await ann.post(url, visibility="direct")
    await ann.post(url, media_ids=[(await upload(ann))["id"]])
    await ann.on(await start_server()).post(url)  # where cards are off
    (tmp_path / "posts.csv").write_text(
        f"id,author,created_at,text\n1,ann,2020-01-01T00:00:00Z,{url}\n"
    )
    await asyncio.to_thread(
        chirrup, ann.server.settings, "import", "network", "--posts", tmp_path / "posts.csv"
    )

    await ann.server.run_jobs()

    assert len(await ann.get(f"accounts/{ann.id}/statuses")) == 4
    assert site.visits == {}


def test_a_page_is_read_in_its_own_encoding():
    title = "<title>Привет</title>"
    for page, charset in (
        (title.encode("cp1251"), "windows-1251"),
        (f'<meta charset="windows-1251">{title}'.encode("cp1251"), None),
        (
            f'<META http-equiv=content-type content="a/b; charset=koi8-r">{title}'.encode("koi8-r"),
            "",
        ),
        (title.encode("utf-16"), "windows-1251"),
        (title.encode(), "rot13"),
        (title.encode(), None),
    ):
        assert summarize(page, charset).title == "Привет"
    assert summarize(b"<title>\x93A\x94</title>", "ISO-8859-1").title == "“A”"


def test_what_a_page_is_called():
    for page, title in (
        ("<title>\n A &amp; B\0 </title>", "A & B"),
        ("<title>T</title><meta name='twitter:title' content='a > b'/>", "a > b"),
        ("<!-- <title>No</title> --><script>'<title>No'</script><title>Yes</title>", "Yes"),
        ("<svg><title>Icon</title></svg>", ""),
        (f"<title>{'a' * 999}</title>", "a" * 299 + "…"),
        ('<meta "' * 100_000, ""),
    ):
        assert summarize(page.encode(), None).title == title


def test_which_addresses_are_public():
    """These are only classified. Nothing connects to them."""
    closed = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.9 192.168.1.1
    198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2001::1
    2002:a00:1:: fc00::1 fe80::1 fec0::1 ff0e::1"""
    assert [address for address in closed.split() if is_public(address)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


async def test_the_real_guard_refuses_loopback_however_it_is_spelled(site):
    site.serve("/page", ARTICLE)
    for host in "news.example", "127.0.0.1", "[::ffff:127.0.0.1]", "2130706433", "0x7f.1":
        with pytest.raises(Unfetchable):
            await Fetcher(resolve).page(site.url("/page", host))
    assert site.visits == {}


async def test_the_guard_checks_the_address_used_at_each_hop(site, tmp_path):
    inner = Site("127.0.0.2")
    answers = iter([[OPEN], ["127.0.0.2"]])

    async def changing(host):
        return next(answers)

    async def by_name(host):
        return ["127.0.0.2" if host == "inner.example" else OPEN]

    async with inner.server:
        fetcher = Fetcher(by_name, OPEN.__eq__)
        same_name = inner.serve("/secret", ARTICLE)
        page = await fetcher.page(site.serve("/page", ARTICLE))
        for host in "inner.example", "127.0.0.2":
            secret = inner.url("/secret", host)
            with pytest.raises(Unfetchable, match="not public"):
                await fetcher.page(site.serve("/hop", status=302, Location=secret))
            with pytest.raises(Unfetchable, match="not public"):
                await fetcher.image(page, secret, tmp_path / "image")
        with pytest.raises(Unfetchable, match="not public"):
            await Fetcher(changing, OPEN.__eq__).page(
                site.serve("/hop", status=302, Location=same_name)
            )
        assert inner.visits == {}
        await Fetcher(by_name, lambda address: True).page(inner.url("/secret", "inner.example"))
        assert inner.visits == {"/secret": 1}


async def test_limits_on_redirects_size_and_time(site, fetcher, tmp_path):
    site.serve("/page", ARTICLE)
    page = await fetcher.page(site.serve("/moved", status=301, Location="page"))
    assert page.url.path == "/page"
    for url, cause in (
        (site.serve("/loop", status=302, Location="/loop"), "too many redirects"),
        (
            site.serve("/ftp", status=302, Location=site.url("/").replace("http", "ftp")),
            "plain web",
        ),
        (site.serve("/zip", "PK", Content_Type="application/zip"), "not a web page"),
    ):
        with pytest.raises(Unfetchable, match=cause):
            await fetcher.page(url)
    assert site.visits["/loop"] == 6

    large = site.serve("/large", gzip.compress(bytes(20 * 2**20), 1), Content_Encoding="gzip")
    assert len((await fetcher.page(large)).content) == fetching.MAX_PAGE_BYTES
    with pytest.raises(Unfetchable, match="too large"):
        await fetcher.image(page, large, tmp_path / "image")

    released = asyncio.Event()
    with pytest.raises(Unfetchable, match="too long"):
        await Fetcher(resolve, OPEN.__eq__, seconds=0.05).page(site.serve("/slow", released.wait))
