"""Bookmarks, likes, scheduled posts, lists, and lists of people."""

from chirrup.model import clock
from chirrup.model.ranking import FEED_LISTS
from tests.support.web import browser_of


async def test_bookmarks_and_likes_are_kept_apart_and_paged(server):
    ada, bob = await server.people("ada bob")
    browser = await browser_of(ada)
    assert "No bookmarks yet" in await browser.open("/bookmarks")
    await ada.act("favourite", await bob.post("Likeable"))
    for number in range(21):
        await ada.act("bookmark", await bob.post(f"Recipe {number}."))

    page = await browser.open("/likes")
    assert "Likeable" in page
    assert "Recipe" not in page
    page = await browser.open("/bookmarks")
    assert "Recipe 0." not in page
    assert "Recipe 0." in await browser.open(next(link for link in page.links if "max_id" in link))


async def test_a_scheduled_post_is_moved_and_deleted_by_its_author_alone(server):
    ada, bob = await server.people("ada bob")
    tomorrow, later = (clock.iso(clock.now() + days * clock.DAY) for days in (1, 2))
    poll = {"options": ["Rye", "Spelt"], "expires_in": 600}
    post = await ada.post("<i>Soon</i>", scheduled_at=tomorrow, poll=poll)
    browser, bystander = await browser_of(ada), await browser_of(bob)

    assert "Nothing is scheduled" in await bystander.open("/scheduled")
    await bystander.post(f"/scheduled/{post['id']}/cancel", status=404)
    assert "<i>Soon</i> Rye Spelt" in await browser.open("/scheduled")
    page = await browser.press("Change", scheduled_at="2001-01-01T10:00", status=422)
    assert "from 5 minutes" in page
    await browser.press("Change", scheduled_at=later[:16])
    assert (await ada.get("scheduled_statuses"))[0]["scheduled_at"][:16] == later[:16]
    assert "Nothing is scheduled" in await browser.press("Delete")


async def test_a_list_from_start_to_end(server):
    ada, bob, cy, dee = await server.people("ada bob cy dee")
    await ada.follow(bob, cy)
    await bob.post("Eiders today")
    await cy.post("Buns today")
    browser = await browser_of(ada)

    assert "No lists yet" in await browser.open("/lists")
    assert "Title" in await browser.press("Create", title=" ", status=422)
    address = (await browser.press("Create", title="<Birds>")).path.removesuffix("/members")
    assert "@cy" not in await browser.open(f"{address}/members", q="bo")
    await browser.press("Add @bob")
    assert "Follow @dee first" in await browser.post(f"{address}/members/{dee.id}/add", status=422)
    await server.settle()
    page = await browser.open(address)
    assert "Eiders" in page
    assert "Buns" not in page
    await browser.open(f"{address}/edit")
    await browser.press("Save", exclusive="1")
    assert "<Birds> 1 member · kept out of home" in await browser.open("/lists")

    bystander = await browser_of(bob)
    for path in address, f"{address}/members", f"{address}/edit", f"/lists/{min(FEED_LISTS)}":
        await bystander.open(path, status=404)
    for path in "edit", "delete", f"members/{bob.id}/remove":
        await bystander.post(f"{address}/{path}", title="Mine", status=404)

    await browser.open(f"{address}/members")
    assert "Members · 0" in await browser.press("Remove @bob")
    await browser.open(f"{address}/edit")
    assert "No lists yet" in await browser.press("Delete list")


async def test_followers_are_listed_unless_hidden(server):
    ada, bob, cy = await server.people("ada bob cy")
    await bob.follow(ada)
    await ada.follow(cy)
    visitor, own = await browser_of(server.anonymous), await browser_of(ada)

    assert "@bob" in await visitor.open("/@ada/followers")
    assert "@cy" in await visitor.open("/@ada/following")
    await visitor.open("/@nobody/followers", status=404)
    await ada.ok("PATCH", "accounts/update_credentials", hide_collections=True)
    page = await visitor.open("/@ada/followers")
    assert "This list is private" in page
    assert "bob" not in page.html
    assert "@bob" in await own.open("/@ada/followers")
    assert "Nobody to show" in await own.press("Remove this follower")


async def test_who_liked_a_post_is_as_private_as_the_post(server):
    ada, bob, cy = await server.people("ada bob cy")
    await bob.follow(ada)
    public, private = await ada.post(), await ada.post(visibility="private")
    await bob.act("favourite", private)
    await bob.act("reblog", public)
    own, stranger = await browser_of(ada), await browser_of(cy)

    assert "@bob" in await stranger.open(f"/@ada/{public['id']}/boosts")
    assert "No likes yet" in await stranger.open(f"/@ada/{public['id']}/likes")
    assert "@bob" in await own.open(f"/@ada/{private['id']}/likes")
    hidden = await stranger.open(f"/@ada/{private['id']}/likes", status=404)
    assert hidden.html == (await stranger.open("/@ada/1/likes", status=404)).html
