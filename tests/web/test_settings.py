"""A member's settings, each checked against what the API then says."""

import io

import feedparser
from PIL import Image

from tests.support.web import browser_of

PASSWORD = "a long walk by the harbour"


def picture():
    Image.new("RGB", (60, 60), "teal").save(file := io.BytesIO(), "PNG")
    return "me.png", file.getvalue()


async def test_a_profile_is_edited_and_a_refusal_loses_nothing(server):
    ada = await server.person("ada")
    browser = await browser_of(ada)
    await browser.open("/settings/profile")
    typed = {"note": "One\r\n<two>", "fields[2][name]": "Boat", "fields[2][value]": "Tern"}

    page = await browser.press("Save", typed, files={"avatar": ("a.png", b"words")}, status=422)
    assert (page.value("note"), page.value("fields[2][value]")) == ("One\r\n<two>", "Tern")
    assert (await ada.get("accounts/verify_credentials"))["note"] == ""
    await browser.press("Save", files={"avatar": picture()}, display_name="Ada")
    own = await ada.get("accounts/verify_credentials")
    assert (own["display_name"], own["source"]["note"]) == ("Ada", "One\n<two>")
    assert [(field["name"], field["value"]) for field in own["fields"]] == [("Boat", "Tern")]
    await browser.press("Save")
    assert await ada.get("accounts/verify_credentials") == own
    await browser.press("Save", remove_avatar="1")
    assert (await ada.get("accounts/verify_credentials"))["avatar"] != own["avatar"]


async def test_a_picture_reaches_the_feed_with_its_description(server):
    ada = await server.person("ada")
    sent = {"files": {"file": picture()}, "data": {"description": "Teal"}}
    media = (await ada.request("POST", "/api/v2/media", **sent)).json()
    await ada.post("", media_ids=[media["id"]])
    [entry] = feedparser.parse((await ada.request("GET", "/@ada.rss")).content).entries
    assert (entry.media_content[0]["url"], entry.content[0].value) == (media["url"], "Teal")


async def test_preferences_are_saved_a_section_at_a_time(server):
    ada = await server.person("ada")
    await ada.ok("PATCH", "accounts/update_credentials", source={"language": "tok"})
    browser = await browser_of(ada)
    await browser.open("/settings/preferences")

    await browser.press("Save defaults", visibility="private")
    await browser.press("Save privacy", locked="1", indexable="0")
    status = await ada.post()
    assert (status["visibility"], status["language"]) == ("private", "tok")
    flags = [status["account"][name] for name in ("locked", "indexable", "discoverable")]
    assert flags == [True, False, True]
    await browser.press("Save defaults", language="")
    assert not (await ada.get("accounts/verify_credentials"))["source"]["language"]

    assert "needs a letter" in await browser.press("Follow", follow="#12", status=422)
    assert "#Birds" in await browser.press("Follow", follow="#Birds")
    await browser.press("Unfollow #Birds")
    assert await ada.get("followed_tags") == []


async def test_a_filter_is_made_changed_and_deleted(server):
    ada, bob = await server.people("ada bob")
    await bob.post("The butler did it")
    browser = await browser_of(ada)
    assert "No filters yet" in await browser.open("/settings/filters")
    await browser.open("/settings/filters/new")

    assert "at least one word" in await browser.press("Save", title="Plot", status=422)
    await browser.press("Save", keywords="butler\r\n\r\nthe end", action="hide", expires_in="3600")
    assert "butler" not in await browser.open("/public")
    [made] = await ada.get("/api/v2/filters")
    await ada.do(f"/api/v2/filters/{made['id']}/keywords", keyword="twist", whole_word=False)
    address = f"/settings/filters/{made['id']}"
    await (await browser_of(bob)).open(address, status=404)
    await browser.open(address)
    await browser.press("Save", {"context[]": ["home"]}, keywords="the end\ntwist")
    [kept] = await ada.get("/api/v2/filters")
    words = [(each["keyword"], each["whole_word"]) for each in kept["keywords"]]
    assert words == [("the end", True), ("twist", False)]
    assert (kept["context"], kept["expires_at"]) == (["home"], made["expires_at"])
    await browser.open(address)
    assert "No filters yet" in await browser.press("Delete")


async def test_mutes_and_blocks_are_made_by_name_and_undone(server):
    ada, bob = await server.people("ada bob")
    browser = await browser_of(ada)

    await browser.open("/settings/mutes")
    assert "Nobody here is called @bib" in await browser.press("Mute", name="@bib", status=422)
    assert "until" in await browser.press("Mute", name="@Bob", duration="3600")
    assert [each["id"] for each in await ada.get("mutes")] == [bob.id]
    assert "Nobody is muted" in await browser.press("Unmute")
    await browser.open("/settings/blocks")
    await browser.press("Block", name="bob")
    assert [each["id"] for each in await ada.get("blocks")] == [bob.id]
    assert "Nobody is blocked" in await browser.press("Unblock")


async def test_deleting_an_account_takes_the_password_and_a_tick(server):
    ada = await server.person("ada", password=PASSWORD)
    browser = await browser_of(ada)
    await browser.open("/settings/delete")

    assert "Tick the box" in await browser.press("Delete my", password=PASSWORD, status=422)
    await browser.press("Delete my", password="a guess", is_sure="1", status=403)
    assert "has been deleted" in await browser.press("Delete my", password=PASSWORD)
    await browser.open("/@ada", status=404)
    assert (await browser.open("/settings/profile")).path == "/login"
