from chirrup.model import clock
from tests.support.notifications import told, unread
from tests.support.server import ids

POLICY = "/api/v2/notifications/policy"


async def test_strangers_wait_in_requests_until_answered(server):
    ann, friend, bob, cy = await server.people("ann friend bob cy")
    await ann.follow(friend)
    await ann.ok("PATCH", POLICY, for_not_following="filter")
    await friend.post("@ann hi")
    await cy.post("@ann buy this")
    await bob.post("@ann one")
    last = await bob.post("@ann two")
    assert await told(ann) == [("mention", "friend")]
    assert await unread(ann) == 1
    assert len(await told(ann, include_filtered=True)) == 4
    assert len(await told(ann, account_id=bob.id)) == 2
    summary = (await ann.get(POLICY))["summary"]
    assert summary == {"pending_requests_count": 2, "pending_notifications_count": 3}

    from_bob, from_cy = await ann.scroll("notifications/requests", limit=1)
    assert (from_bob["notifications_count"], from_bob["last_status"]["id"]) == ("2", last["id"])
    path = f"notifications/requests/{from_bob['id']}"
    assert await ann.get(path) == from_bob
    assert (await friend.call("POST", f"{path}/accept")).status_code == 404

    await ann.do(f"{path}/accept")
    await ann.do("notifications/requests/dismiss", id=[from_cy["id"]])
    assert await ann.get("notifications/requests/merged") == {"merged": True}
    assert await ann.get("notifications/requests") == []
    await bob.post("@ann three")
    await cy.post("@ann again")
    assert await told(ann) == [("mention", "bob")] * 3 + [("mention", "friend")]
    assert ids(await ann.get("notifications/requests")) == [from_cy["id"]]
    await ann.act("block", cy)
    assert await ann.get("notifications/requests") == []


async def test_new_accounts_and_new_followers(server, advance_clock):
    ann, bea, old, loyal = await server.people("ann bea old loyal")
    await loyal.follow(ann, bea)
    await server.settle()
    advance_clock(31 * clock.DAY)
    await ann.ok("PATCH", POLICY, for_new_accounts="drop")
    await bea.ok("PATCH", POLICY, for_not_followers="drop")
    young = await server.person("young")
    await old.follow(bea)
    for person in (old, loyal, young):
        await person.post("@ann @bea hi")
    mentions = {"types": ["mention"], "include_filtered": True}
    assert await told(ann, **mentions) == [("mention", "loyal"), ("mention", "old")]
    assert await told(bea, **mentions) == [("mention", "loyal")]


async def test_a_private_mention_passes_if_it_answers_ones_own(server):
    ann, bob, cy = await server.people("ann bob cy")
    await ann.ok("PUT", "notifications/policy", filter_private_mentions=True)
    asked = await ann.post("@bob a question", visibility="direct")
    await bob.reply(asked, "@ann an answer", visibility="direct")
    await cy.post("@ann psst", visibility="direct")
    await cy.post("@ann in the open")
    assert await told(ann) == [("mention", "cy"), ("mention", "bob")]
    assert len(await ann.get("notifications/requests")) == 1


async def test_a_change_keeps_the_rest_of_the_policy(server):
    ann, bob = await server.people("ann bob")
    await ann.ok("PATCH", POLICY, for_new_accounts="drop")
    policy = await ann.ok("PATCH", POLICY, for_not_following="filter")
    assert (policy["for_new_accounts"], policy["for_not_followers"]) == ("drop", "accept")
    assert (await ann.get("notifications/policy"))["filter_not_following"] is True
    assert (await bob.get(POLICY))["for_new_accounts"] == "accept"
    assert (await ann.call("PATCH", POLICY, for_new_accounts="maybe")).status_code == 422
