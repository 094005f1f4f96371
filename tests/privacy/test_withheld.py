"""No door that finds posts gives away one that is held or removed."""

from tests.privacy.doors import FINDING_POSTS, TAKING_A_POST
from tests.privacy.test_matrix import MISSING, knock
from tests.privacy.world import World, kinds_shown
from tests.support.staff import check


async def test_no_route_shows_a_withheld_post(server):
    world = await World(server).build()
    for kind, post in world.posts.items():
        if kind in ("public", "direct"):
            await check(server, "hold_post", post)
        else:
            await check(server, "remove_post", post, "No")
    for relation in ("mentioned", "follower", "self"):
        reader = world.readers[relation]
        shown = set()
        for name, door in FINDING_POSTS.items():
            for response in await knock(world, name, door, reader):
                assert response.status_code in (200, 404), (name, response.text)
                shown |= kinds_shown(response.text)
        assert shown == ({"public", "direct"} if relation == "self" else set()), relation

    reader = world.readers["mentioned"]
    for name, door in TAKING_A_POST.items():
        missing, *withheld = [
            [each.status_code for each in await knock(world, name, door, reader, id)]
            for id in (MISSING, world.posts["public"]["id"], world.posts["deleted"]["id"])
        ]
        assert withheld == [missing, missing], name
