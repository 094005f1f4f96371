from tests.support.search import found
from tests.support.staff import decide, moderator, post_held, sanction


async def test_search_finds_no_held_removed_or_limited_post(server):
    mod, (ada, fan, bob) = await moderator(server), await server.people("ada fan bob")
    await fan.follow(ada)
    status = await post_held(ada, "zebra")
    await server.settle()
    assert await found(bob, "zebra") == []
    for _ in range(2):
        await decide(mod, status, "keep")
        await server.settle()
        assert await found(bob, "zebra") == [status["id"]]
        await decide(mod, status, "remove")
        assert await found(bob, "zebra") == await found(ada, "zebra") == []
        await server.settle()
    await decide(mod, status, "keep")
    await sanction(mod, ada, "silence")
    await server.settle()
    assert (await found(bob, "zebra"), await found(fan, "zebra")) == ([], [status["id"]])
