import re

import pytest

from chirrup.model import clock
from chirrup.reads import post_search
from chirrup.web.pages import search
from tests.support.web import browser_of


async def test_search_finds_each_kind_and_explains_itself(server):
    ada, fox = await server.people("ada fox")
    await fox.post("A red fox #foxglove")
    await fox.post("A secret fox", visibility="private")
    await server.run_jobs()
    browser = await browser_of(ada)

    assert "from:me" in await browser.open("/search")
    page = await browser.open("/search", q="fox")
    assert all(words in page for words in ("@fox", "#foxglove 1 post", "A red fox"))
    assert "secret" not in page
    assert "A red fox" not in await browser.open("/search", q="fox", type="people")
    page = await browser.open("/search", q='"><script>')
    assert "Nothing found" in page
    assert page.value("q") == '"><script>'
    assert "That is all" in await browser.open("/search", q="fox", offset=20)


@pytest.mark.parametrize("query", ["owl", "owl sort:relevance"])
async def test_new_posts_do_not_shift_the_later_pages(server, monkeypatch, advance_clock, query):
    monkeypatch.setattr(search, "_PAGE", 2)
    monkeypatch.setattr(post_search, "_RANKED", 5)
    monkeypatch.setattr(post_search, "_ROUNDS", (5,))
    ada = await server.person("ada")
    for number in range(5):
        await ada.post(f"owl number{number}" + " hoot" * number)
    await server.settle()
    browser = await browser_of(ada)
    advance_clock(clock.MINUTE)
    await ada.post("owl number8")  # not yet indexed
    advance_clock(500)

    page, seen = await browser.open("/search", q=query), []
    while True:
        seen += re.findall(r"number(\d)", page.text)
        if not (further := [link for link in page.links if "offset=" in link]):
            break
        await ada.post("owl number9" + " hoot" * 9)
        await server.settle()
        page = await browser.open(further[0])
    assert "".join(seen) == ("01234" if "relevance" in query else "43210")
