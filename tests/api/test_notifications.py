import asyncio

import pytest

from chirrup.actions.deletion import delete_account
from chirrup.backends.database import Position
from chirrup.derived.notifications import notify
from chirrup.model import clock
from chirrup.model.accounts import Role
from tests.support.notifications import told, unread
from tests.support.server import ids


async def whole_log(core):
    logged = await core.db.log.read(dict.fromkeys(range(core.db.partitions), Position(0, 0)), 9000)
    return sorted((entry for _, _, entry in logged), key=lambda entry: entry.id)


async def handle(core, entries):
    if work := await notify(core, entries):
        await core.write(0, work)


async def test_each_deed_tells_the_one_it_concerns(server):
    ann, bob, cy = await server.people("ann bob cy")
    post = await ann.post()
    await ann.act("favourite", post)
    await ann.post("note to @ann")
    await bob.follow(ann)
    await bob.act("favourite", post)
    await bob.act("bookmark", post)
    await bob.act("reblog", post)
    reply = await bob.reply(post, "@ann hi")
    quote = await bob.post("look", quoted_status_id=post["id"])
    await server.settle()

    found = await ann.get("notifications")
    assert [(each["type"], each.get("status", {}).get("id")) for each in found] == [
        ("quote", quote["id"]),
        ("mention", reply["id"]),
        ("reblog", post["id"]),
        ("favourite", post["id"]),
        ("follow", None),
    ]
    assert {each["account"]["id"] for each in found} == {bob.id}
    assert reply["created_at"] <= found[1]["created_at"] <= quote["created_at"]
    assert await ann.get(f"notifications/{found[0]['id']}") == found[0]
    assert (await cy.call("GET", f"notifications/{found[0]['id']}")).status_code == 404
    assert await told(bob) == await told(cy) == []


async def test_a_follow_with_the_bell_tells_of_new_posts(server):
    ann, bob, cy = await server.people("ann bob cy")
    await ann.post("before the follow")
    await bob.act("follow", ann, notify=True, languages=["en"])
    await cy.follow(ann)
    others = await cy.post()
    await ann.post("plain", language="en")
    await ann.post("autre", language="fr")
    await ann.reply(others)
    await ann.act("reblog", others)
    await ann.post("secret", visibility="direct")
    await ann.post("@bob once")
    assert await told(bob) == [("mention", "ann"), ("status", "ann")]
    assert await told(cy, types=["status"]) == []


async def test_a_closed_poll_tells_its_author_and_voters(server, advance_clock):
    ann, bob, cy = await server.people("ann bob cy")
    post = await ann.post("tea?", poll={"options": ["yes", "no"], "expires_in": 300})
    await bob.do(f"polls/{post['poll']['id']}/votes", choices=[0])
    advance_clock(6 * clock.MINUTE)
    await server.run_jobs()
    await server.run_jobs()
    assert await told(ann) == await told(bob) == [("poll", "ann")]
    assert await told(cy) == []


async def test_an_edit_tells_boosters_quoters_and_the_newly_mentioned(server):
    ann, bob, cy, di, ed = await server.people("ann bob cy di ed")
    post = await ann.post("hi @ed")
    await bob.act("reblog", post)
    quote = await cy.post("look", quoted_status_id=post["id"])
    assert await told(ed) == [("mention", "ann")]
    await ann.ok("PUT", f"statuses/{post['id']}", status="hi @di")
    assert await told(bob) == [("update", "ann")]
    assert await told(cy) == [("quoted_update", "ann")]
    assert (await cy.get("notifications"))[0]["status"]["id"] == quote["id"]
    assert await told(di) == [("mention", "ann")]
    assert await told(ed) == []


async def test_staff_hear_of_sign_ups(server):
    ann = await server.person("ann")
    admin = await server.person("root", role=Role.ADMIN)
    await server.person("bob")
    assert await told(admin) == [("admin.sign_up", "bob")]
    assert await told(ann) == []


async def test_nobody_is_told_of_what_they_cannot_see(server):
    ann, bob = await server.people("ann bob")
    post = await ann.post()
    await bob.post("for my followers", quoted_status_id=post["id"], visibility="private")
    await bob.act("reblog", post, visibility="private")
    assert await told(ann) == []


async def test_a_replayed_event_notifies_once(server):
    ann, bob = await server.people("ann bob")
    post = await ann.post()
    await bob.act("reblog", post)
    await bob.post("@ann hi")
    await server.settle()
    entries = await whole_log(server.core)
    for _ in range(5):
        await handle(server.core, entries + entries)
    assert await told(ann) == [("mention", "bob"), ("reblog", "bob")]

    await ann.do(f"notifications/{(await ann.get('notifications'))[0]['id']}/dismiss")
    await handle(server.core, entries)
    assert await told(ann) == [("reblog", "bob")]

    await ann.do("notifications/clear")
    await handle(server.core, entries)
    assert await told(ann) == []
    await bob.act("favourite", post)
    assert await told(ann) == [("favourite", "bob")]


async def test_an_event_handled_late_still_reaches_a_polling_client(server):
    ann, bob, cy = await server.people("ann bob cy")
    await bob.follow(ann)
    await cy.follow(ann)
    await server.settle()
    post = await ann.post()
    await bob.act("favourite", post)
    await asyncio.sleep(0.002)
    await cy.act("favourite", post)
    await server.core.write(0, lambda tx: tx.execute("DELETE FROM notifications"))
    *_, early, late = await whole_log(server.core)
    await handle(server.core, [late])
    [seen] = ids(await ann.get("notifications"))
    await handle(server.core, [early])
    assert await told(ann, settle=False, min_id=seen) == [("favourite", "bob")]


@pytest.mark.parametrize("verb", ["favourite", "reblog", "follow"])
async def test_undoing_removes_it_and_redoing_rings_no_more(server, advance_clock, verb):
    ann, bob = await server.people("ann bob")
    target = ann if verb == "follow" else await ann.post()
    await bob.act(verb, target)
    await server.settle()
    first = ids(await ann.get("notifications"))
    for settles in (True, False, False):
        await bob.act(f"un{verb}", target)
        assert await told(ann, settle=settles) == []
        await bob.act(verb, target)
    await server.settle()
    assert ids(await ann.get("notifications")) == first

    await bob.act(f"un{verb}", target)
    await server.settle()
    advance_clock(2 * clock.DAY)
    await bob.act(verb, target)
    assert await told(ann) == [(verb, "bob")]
    assert await told(ann, since_id=first[0]) == [(verb, "bob")]


@pytest.mark.parametrize("change", ["block", "blocked", "mute", "mute thread", "delete"])
async def test_a_change_of_mind_holds_on_the_next_request(server, change):
    ann, bob, cy = await server.people("ann bob cy")
    await cy.post("@ann first")
    root = await ann.post()
    await bob.act("favourite", root)
    reply = await bob.reply(root, "@ann hi")
    assert len(await told(ann)) == 3
    match change:
        case "block" | "mute":
            await ann.act(change, bob)
        case "blocked":
            await bob.act("block", ann)
        case "mute thread":
            await ann.act("mute", reply)
        case "delete":
            await bob.delete(reply)
            await ann.delete(root)
    assert await told(ann, settle=False, limit=1) == [("mention", "cy")]
    assert await unread(ann) == await unread(ann, 2) == 1
    assert await told(ann) == [("mention", "cy")]


async def test_what_came_during_a_mute_stays_away_after_it(server):
    ann, bob, cy, di = await server.people("ann bob cy di")
    root = await ann.post()
    descendant = await ann.reply(root)
    await ann.act("mute", root)
    await ann.act("mute", bob)
    await ann.act("mute", cy, notifications=False)
    await bob.post("@ann unheard")
    await cy.post("@ann heard")
    await di.reply(descendant, "@ann in the thread")
    assert await told(ann) == [("mention", "cy")]
    await ann.act("unmute", bob)
    await ann.act("unmute", root)
    assert await told(ann) == [("mention", "cy")]


async def test_cursors_and_choices(server):
    ann, bob, cy = await server.people("ann bob cy")
    await cy.follow(ann)
    for _ in range(5):
        await bob.post("@ann hi")
    await server.settle()
    n = [None, *reversed(ids(await ann.get("notifications")))]

    async def page(**params):
        return [n.index(id) for id in ids(await ann.get("notifications", **params))]

    assert await page(limit=2, min_id=n[2]) == [4, 3]
    assert await page(limit=2, since_id=n[2]) == [6, 5]
    assert await page(limit=2, max_id=n[5]) == [4, 3]
    assert await page(min_id=n[6]) == []
    assert ids(await ann.scroll("notifications", limit=2)) == n[:0:-1]
    assert await page(types=["follow", "admin.report"]) == [1]
    assert await page(exclude_types=["mention"], limit=1) == [1]
    assert await page(account_id=cy.id) == [1]
    assert await page(types=["admin.report"]) == await page(account_id="0") == []
    assert (await ann.call("GET", f"notifications/{2**63 - 1}")).status_code == 404


async def test_markers_set_the_unread_count(server):
    ann, bob = await server.people("ann bob")
    for _ in range(3):
        await bob.post("@ann hi")
    await server.settle()
    assert await ann.get("markers", timeline=["home", "notifications"]) == {}
    assert (await unread(ann), await unread(ann, limit=2)) == (3, 2)

    middle = ids(await ann.get("notifications"))[1]
    await ann.do("markers", home={"last_read_id": "7"}, notifications={"last_read_id": "1"})
    form = {"notifications[last_read_id]": middle}
    saved = (await ann.request("POST", "markers", data=form)).json()
    assert (saved["notifications"]["last_read_id"], saved["notifications"]["version"]) == (
        middle,
        2,
    )
    assert await ann.get("markers", timeline=["notifications"]) == saved
    assert await bob.get("markers", timeline=["notifications"]) == {}
    assert await unread(ann) == 1
    assert (await ann.call("POST", "markers", home={"last_read_id": "x"})).status_code == 422


async def test_markers_saved_at_once_conflict(server):
    ann = await server.person("ann")
    answers = await asyncio.gather(
        *(ann.call("POST", "markers", home={"last_read_id": str(n)}) for n in range(10))
    )
    assert {answer.status_code for answer in answers} == {200, 409}
    saved = [answer.json()["home"] for answer in answers if answer.status_code == 200]
    marker = (await ann.get("markers", timeline=["home"]))["home"]
    assert marker in saved
    assert marker["version"] == len(saved)


async def test_a_request_becomes_a_follow(server):
    ann, bob = await server.people("ann bob")
    await ann.ok("PATCH", "accounts/update_credentials", locked=True)
    await bob.follow(ann)
    assert await told(ann) == [("follow_request", "bob")]
    await ann.do(f"follow_requests/{bob.id}/authorize")
    assert await told(ann) == [("follow", "bob")]


async def test_a_deleted_account_leaves_none(server):
    ann, cy = await server.people("ann cy")
    bob = await server.person("bob")
    await cy.follow(ann)
    await bob.follow(ann)
    await bob.post("@ann hi")
    await server.settle()
    await delete_account(server.core, int(bob.id))
    assert await told(ann, settle=False) == await told(ann) == [("follow", "cy")]
