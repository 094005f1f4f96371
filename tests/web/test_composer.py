from datetime import datetime, timedelta

import pytest

from chirrup.model import clock
from tests.support.images import PIXEL_GIF
from tests.support.web import browser_of

PICTURE = {"file": ("dot.gif", PIXEL_GIF, "image/gif")}


@pytest.fixture
async def ada(server):
    person = await server.person("ada")
    person.browser = await browser_of(person)
    await person.browser.open("/compose")
    return person


async def posts_of(person):
    return await person.get(f"accounts/{person.id}/statuses")


async def test_a_post_has_what_the_form_chose_and_a_second_sending_adds_nothing(ada):
    fields = {"poll[options][]": ["Green", "", "Black", ""], "poll[multiple]": "1"}
    fields |= {"status": "Tea?", "spoiler_text": "drinks", "visibility": "unlisted"}
    address, values = ada.browser.page.submission("Post")
    for _ in range(2):
        page = await ada.browser.post(address, values | fields)
    assert page.path == "/home"
    [post] = await posts_of(ada)
    assert (post["spoiler_text"], post["visibility"]) == ("drinks", "unlisted")
    assert [option["title"] for option in post["poll"]["options"]] == ["Green", "Black"]
    assert post["poll"]["multiple"]
    assert post["application"]["name"] == "Web"


async def test_a_refused_draft_keeps_its_words_and_its_picture(ada):
    browser, long = ada.browser, "\n" + "é" * 501
    page = await browser.press(
        "Post", {"status": long}, files=PICTURE, description="A dot", status=422
    )
    assert "501 characters" in page
    assert "-1 characters left" in page
    assert page.value("status") == long
    page = await browser.press("Attach", files={"file": ("a.png", b"no picture")}, status=None)
    assert 400 < page.status < 500
    assert page.value("status") == long
    await browser.press("Post", {"status": "Shorter"})
    [post] = await posts_of(ada)
    assert [each["description"] for each in post["media_attachments"]] == ["A dot"]


async def test_an_attachment_can_be_removed_or_described_in_an_edit(ada):
    browser = ada.browser
    await browser.press("Attach", {"status": "Look"}, files=PICTURE)
    assert "attached[" not in (await browser.press("Remove")).html
    await browser.press("Post", files=PICTURE)
    [post] = await posts_of(ada)
    await browser.open("/compose", edit=post["id"])
    description = f"attached[{post['media_attachments'][0]['id']}][description]"
    page = await browser.press("Save", {"status": "Look!", description: "A dot"})
    assert 'alt="A dot"' in page.html
    page = await browser.open(f"/posts/{post['id']}/history")
    assert page.text.index("Look!") < page.text.index("Original")


async def test_a_reply_names_everyone_and_is_no_wider_than_what_it_answers(ada, server):
    bo, _ = await server.people("bo cy")
    post = await bo.post("@ada @cy well?", visibility="direct", spoiler_text="plans")
    page = await ada.browser.open("/compose", reply=post["id"])
    assert page.value("status") == "@bo @cy "
    await ada.browser.press("Post")
    [reply] = await posts_of(ada)
    assert (reply["in_reply_to_id"], reply["visibility"]) == (post["id"], "direct")
    assert reply["spoiler_text"] == "plans"


async def test_a_reply_to_a_post_that_has_gone_keeps_its_words(ada, server):
    bo = await server.person("bo")
    post = await bo.post()
    await ada.browser.open("/compose", reply=post["id"])
    await bo.delete(post)
    page = await ada.browser.press("Post", {"status": "A long answer"}, status=404)
    assert page.value("status") == "A long answer"


async def test_only_its_author_opens_a_post_for_editing(ada, server):
    post = await (await server.person("bo")).post()
    await ada.browser.open("/compose", 403, edit=post["id"])


async def test_a_schedule_is_on_the_authors_clock(ada):
    day = (datetime.fromisoformat(clock.iso(clock.now())) + timedelta(days=3)).date()
    await ada.browser.press("Post", {"status": "Soon"}, when="noon", status=422)
    await ada.browser.press(
        "Post", when=f"{day}T12:00", utc_offset="330", files=PICTURE, description="A dot"
    )
    [scheduled] = await ada.get("scheduled_statuses")
    assert scheduled["scheduled_at"] == f"{day}T06:30:00.000Z"
    assert scheduled["media_attachments"][0]["description"] == "A dot"


async def test_the_count_is_the_servers(ada):
    text = "👩‍👩‍👧 https://example.com/a/very/long/path/indeed @bo@chirrup.test"
    page = await ada.browser.post("/compose/count", {"status": text}, spoiler_text="ab")
    assert page.text == str(1 + 1 + 23 + 1 + 3 + 2)


async def test_the_composer_shares_the_apis_limits_and_keeps_a_throttled_draft(start_server):
    server = await start_server(rate_limit_scale=0.05)  # 15 posts and 3 uploads
    ada = await server.person("ada")
    browser = await browser_of(ada)
    await browser.open("/compose")
    await ada.request("POST", "media", files=PICTURE)
    await browser.press("Attach", files=PICTURE)
    await browser.post("/compose/media", files=PICTURE)
    assert "Too many uploads" in await browser.post("/compose", files=PICTURE, status=429)
    for number in range(13):
        await ada.post(f"Number {number}")
    page = await browser.post("/compose", {"status": "One more"}, status=429)
    assert "Too many posts" in page
    assert page.value("unsent") == "One more"
