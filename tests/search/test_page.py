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
