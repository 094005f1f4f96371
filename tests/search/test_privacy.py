"""Who finds what."""

from tests.privacy.world import KINDS, MAY_SEE, World, kinds_shown
from tests.support.search import found
from tests.support.server import ids


async def test_others_find_only_public_posts_that_they_may_see(server):
    world = await World(server).build()
    await server.settle()

    async def kinds_found(person):
        shown = set()
        for kind in KINDS:
            for sort in ("recency", "relevance"):
                response = await person.call("GET", "/api/v2/search", q=f"keyword{kind}", sort=sort)
                shown |= kinds_shown(response.text)
        return shown

    assert "public" in await kinds_found(world.readers["blocked"].person)
    await world.break_ties()  # and the index has yet to hear of it
    for relation, reader in world.readers.items():
        shown = await kinds_found(reader.person)
        if relation == "self":
            assert shown == MAY_SEE["self"]
        else:
            assert shown <= MAY_SEE[relation] & {"public"}, relation
    assert await kinds_found(world.readers["follower"].person) == {"public"}


async def test_opting_out_holds_on_the_next_request(server):
    ada, bob = await server.people("ada bob")
    own, other = await ada.post("garden"), await bob.post("garden")
    await server.settle()
    assert await found(bob, "garden") == ids([other, own])
    await ada.ok("PATCH", "accounts/update_credentials", indexable=False)
    assert await found(bob, "garden") == await found(server.anonymous, "garden") == [other["id"]]
    assert await found(bob, "from:ada") == []
    assert await found(ada, "garden") == ids([other, own])
    await ada.ok("PATCH", "accounts/update_credentials", indexable=True)
    assert await found(bob, "garden") == ids([other, own])


async def test_edits_and_deletions_follow(server):
    ada, bob = await server.people("ada bob")
    edited, deleted, kept = [await ada.post("winter #cold") for _ in range(3)]
    await server.settle()
    await ada.ok("PUT", f"statuses/{edited['id']}", status="Sommer #warm", language="de")
    await ada.delete(deleted)
    assert deleted["id"] not in await found(bob, "winter")
    await server.settle()
    assert await found(bob, "winter") == await found(bob, "#cold") == [kept["id"]]
    assert await found(bob, "sommers #warm") == [edited["id"]]
