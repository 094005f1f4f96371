import re

from chirrup.model import clock
from chirrup.web.memory import Memory
from tests.support.web import browser_of

POLL = {"options": ["Green", "Black"], "expires_in": 600}


async def test_each_reader_sees_their_own_marks_and_everyones_counts(server):
    ada, bo, cy = await server.people("ada bo cy")
    post = await ada.post("Tea?", poll=POLL)
    bos, cys = await browser_of(bo), await browser_of(cy)
    for browser in bos, cys:
        await browser.open("/public")
    await bos.press("Like")
    await bos.press("Boost")
    assert "Choose an option" in await bos.press("Vote", status=422)
    await bos.open("/public")
    page = await bos.press("Vote", {f"ballots[{post['id']}][]": ["1"]})
    assert page.html.count('aria-pressed="true"') == 2
    assert "Black (your vote)100%" in page
    page = await cys.open("/public")
    assert "Boost 1 Like 1" in page
    assert 'aria-pressed="true"' not in page.html
    assert "100%" not in page
    assert "Like 1" not in await bos.press("Like")


async def test_a_card_follows_edits_names_and_the_clock(server, advance_clock):
    ada = await server.person("ada")
    post = await ada.post("first")
    visitor = await browser_of(server.anonymous)
    assert "now first" in await visitor.open("/")
    advance_clock(5 * clock.MINUTE)
    assert "5m first" in await visitor.open("/")
    await ada.ok("PUT", f"statuses/{post['id']}", status="second")
    await ada.ok("PATCH", "accounts/update_credentials", display_name="Countess")
    assert "Countess @ada edited · 5m second" in await visitor.open("/")


def test_the_memory_of_cards_is_bounded():
    memory = Memory(megabytes=1)
    for key in "abcb":
        memory.keep(key, key, 400_000)
    assert [memory.get(key) for key in "abc"] == [None, "b", "c"]


async def test_filters_hide_or_warn_in_their_contexts_only(server):
    ada, bo = await server.people("ada bo")
    await bo.follow(ada)
    for word, action in ("football", "hide"), ("finale", "warn"):
        await ada.post(f"about {word}")
        await bo.do(
            "/api/v2/filters",
            title="Sport",
            context=["home"],
            filter_action=action,
            keywords_attributes=[{"keyword": word}],
        )
    await server.settle()
    browser = await browser_of(bo)
    page = await browser.open("/home")
    assert "football" not in page
    assert "Filtered: Sport about finale" in page
    page = await browser.open("/public")
    assert "football" in page
    assert "Filtered" not in page


async def test_home_shows_where_its_reader_left_off(server):
    ada = await server.person("ada")
    browser = await browser_of(ada)
    await ada.post("seen")
    await server.settle()
    await browser.open("/home")
    assert "left off" not in await browser.press("Mark as read")
    await ada.post("unseen")
    await server.settle()
    assert re.search("unseen .* You left off here .* seen", (await browser.open("/home")).text)
    for _ in range(20):
        await ada.post("later")
    await server.settle()
    resume = next(link for link in (await browser.open("/home")).links if "max_id" in link)
    page = await browser.open(resume)
    assert " seen" in page
    assert "unseen" not in page


async def test_ranked_feeds_hold_every_post_once_and_explain_themselves(server):
    ada, bo = await server.people("ada bo")
    await bo.follow(ada)
    for number in range(22):
        await ada.post(f"number-{number}")
    await server.settle()
    browser = await browser_of(bo)
    for feed in "top", "catch_up", "for_you":
        first = await browser.open(f"/home/{feed}")
        second = await browser.open(next(link for link in first.links if "max_id" in link))
        assert sorted(map(int, re.findall(r"number-(\d+)", first.text + second.text))) == [
            *range(22)
        ]
    await browser.open("/home/weights")
    page = await browser.press("Save", engagement=0, closeness=0, content=0, quality=0)
    why = await browser.open(next(link for link in page.links if "/why" in link))
    assert "Recent 100%" in why
    assert "You asked for less" in await browser.press("Less")


async def test_the_menu_bookmarks_and_deletes_only_after_asking(server):
    ada = await server.person("ada")
    post = await ada.post()
    browser, menu = await browser_of(ada), f"/posts/{post['id']}/menu"
    await browser.open(menu)
    await browser.press("Bookmark")
    assert len(await ada.get("bookmarks")) == 1
    await browser.open(menu)
    await browser.press("Delete")
    await ada.get(f"statuses/{post['id']}")
    assert "deleted" in await browser.press("Delete it")
    assert await ada.get("bookmarks") == []


async def test_a_profile_and_a_hashtag_can_be_followed(server):
    ada, bo = await server.people("ada bo")
    browser = await browser_of(bo)
    await browser.open("/tags/Thé")
    assert "Following" in await browser.press("Follow")
    await browser.open("/@ada")
    assert "1 follower" in await browser.press("Follow")
    assert "Muted" in await browser.press("Mute")
    assert "0 followers" in await browser.press("Block")
    await browser.press("Unblock")
    assert not (await bo.get("accounts/relationships", id=[ada.id]))[0]["blocking"]


async def test_a_links_preview_keeps_to_the_warning(server):
    ada = await server.person("ada")
    browser = await browser_of(server.anonymous)
    for warning, expected in ("", "A &amp; B C"), ("ending", "ending"):
        post = await ada.post("A & B\n\nC", spoiler_text=warning)
        assert f'"og:description" content="{expected}"' in (await browser.open(post["url"])).html


async def test_static_files_are_compressed_and_kept_by_version(server):
    address = re.search(r"/static/style.css\?v=\w+", (await server.http.get("/")).text)[0]
    headers = (await server.http.get(address)).headers
    assert (headers["content-encoding"], "immutable" in headers["cache-control"]) == ("gzip", True)
    other = await server.http.get("/static/style.css?v=0")
    assert "immutable" not in other.headers["cache-control"]
