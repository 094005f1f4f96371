"""The matrix's readers, on the members' pages that bring posts along."""

from tests.privacy.world import KINDS, LINK, MAY_SEE, World, kinds_shown
from tests.support.web import browser_of

FINDING_POSTS = (
    *("/notifications", "/notifications/mentions", "/notifications/requests", "/conversations"),
    *("/bookmarks", "/likes", "/lists/{list}", "/search?q={url}", "/explore"),
    *(f"/explore/links/posts?url={LINK}", "/@alice.rss"),
)


async def test_no_page_shows_a_hidden_post_or_who_liked_it(server):
    world = await World(server).build()
    browsers = {name: await browser_of(reader.person) for name, reader in world.readers.items()}

    async def shown(relation, address):
        urls = [post["url"] for post in world.posts.values()] if "{url}" in address else [""]
        addresses = [address.format(list=world.readers[relation].list_id, url=url) for url in urls]
        return kinds_shown("".join([(await browsers[relation].open(a)).html for a in addresses]))

    for address in FINDING_POSTS:  # so each page does lead to the posts
        assert any([await shown(name, address) for name in ("blocked", "screening")]), address
    await world.break_ties()
    for relation, may_see in MAY_SEE.items():
        for address in FINDING_POSTS:
            allowed = MAY_SEE["logged_out"] if address.endswith(".rss") else may_see
            assert await shown(relation, address) <= allowed, (relation, address)
        for tab in "likes", "boosts":
            missing = await browsers[relation].open(f"/@alice/1/{tab}", status=404)
            for kind in set(KINDS) - may_see:
                address = f"/@alice/{world.posts[kind]['id']}/{tab}"
                assert (await browsers[relation].open(address, status=404)).html == missing.html
