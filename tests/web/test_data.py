from tests.support.archives import finished, posts_of, tweet, x_files, zipped
from tests.support.web import browser_of

ARCHIVE = {"file": ("x.zip", zipped(x_files(tweet(1, "old"), tweet(2, "b", created_at="<b>soon"))))}


async def test_a_member_imports_with_choices_and_reads_the_summary(server):
    ada = await server.person("ada")
    browser = await browser_of(ada)
    await browser.open("/settings/data")
    assert "not a ZIP" in await browser.press(
        "Import archive", files={"file": ("a", b"no")}, status=422
    )
    assert "Waiting" in await browser.press("Import archive", files=ARCHIVE, visibility="direct")
    assert "under way" in await browser.press("Import archive", files=ARCHIVE, status=409)
    await finished(ada, *await ada.get("chirrup/transfers"))
    page = await browser.open("/settings/data")
    assert "Added 1 post. Only you can see 1 post." in page
    assert "&lt;b&gt;soon" in page.html
    assert [post["visibility"] for post in await posts_of(ada)] == ["direct"]
    assert "Recent" not in await browser.press("Dismiss")


async def test_an_export_is_for_its_owner_and_an_upload_needs_the_token(server):
    ada, bo = await server.people("ada bo")
    hers, his = await browser_of(ada), await browser_of(bo)
    await hers.open("/settings/data")
    await hers.press("Make an archive")
    export = await finished(ada, *await ada.get("chirrup/transfers"))
    address = f"/settings/data/transfers/{export['id']}"
    assert (await hers.http.get(f"{address}/file")).content.startswith(b"PK")
    await his.open(f"{address}/file", status=404)
    await his.post(f"{address}/remove", status=404)
    assert (await (await browser_of(server.anonymous)).open(f"{address}/file")).path == "/login"
    assert (await his.http.post("/settings/data/archive?csrf=x", files=ARCHIVE)).status_code == 403
    assert await bo.get("chirrup/transfers") == []
