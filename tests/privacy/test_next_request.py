"""A block, a delete or an unfollow holds on the very next request, in another process too."""

import pytest

from tests.support.server import ids

BREAKS = {
    "block": lambda alice, bob, post: alice.act("block", bob),
    "delete": lambda alice, bob, post: alice.delete(post),
    "unfollow": lambda alice, bob, post: bob.act("unfollow", alice),
    "removal": lambda alice, bob, post: alice.act("remove_from_followers", bob),
}
READS = (
    "statuses/{post}",
    "statuses/{root}/context",
    "accounts/{author}/statuses",
    "timelines/home",
    "timelines/list/{list}",
    "bookmarks",
    "notifications",
    "/api/v2/notifications",
)


@pytest.mark.parametrize("ending", BREAKS)
async def test_no_consumer_is_waited_for(start_server, ending):
    server, other = await start_server(), await start_server()
    alice = await server.person("alice")
    root = await alice.post()
    for number, read in enumerate(READS):
        bob = await server.person(f"bob{number}")
        await bob.act("follow", alice, notify=True)
        list_id = (await bob.do("lists", title="Friends"))["id"]
        await bob.do(f"lists/{list_id}/accounts", account_ids=[alice.id])
        post = await alice.reply(root, "for followers", visibility="private")
        await bob.act("bookmark", post)
        await server.settle()
        path = read.format(post=post["id"], root=root["id"], author=alice.id, list=list_id)
        assert post["url"] in (await bob.on(other).call("GET", path)).text, read

        await BREAKS[ending](alice, bob, post)
        assert post["url"] not in (await bob.on(other).call("GET", path)).text, read
    assert root["id"] in ids(await alice.get(f"accounts/{alice.id}/statuses"))
