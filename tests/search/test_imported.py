from tests.support.archives import bring, mastodon_files, toot
from tests.support.checks import differences
from tests.support.search import found


async def test_imported_posts_are_found_by_those_who_may_see_them(server):
    ada, bo = await server.people("ada bo")
    await ada.post("zebra today")
    await server.settle()
    old = toot(1, "zebra in 2019"), toot(2, "zebra for friends", "private")
    await bring(ada, mastodon_files(*old, toot(3, "zebra for one", "direct")))
    await server.settle()
    assert len(await found(bo, "zebra")) == 2
    assert len(await found(bo, "zebra before:2020-01-01")) == 1
    assert len(await found(ada, "zebra")) == 4
    assert await differences(server) == []
