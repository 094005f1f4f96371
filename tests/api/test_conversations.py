from tests.support.server import ids


async def say(person, text, to=None):
    return await person.post(text, visibility="direct", in_reply_to_id=to and to["id"])


async def listed(person):
    """The last post, the other people and whether it is unread, of each conversation."""
    return [
        (each["last_status"]["id"], [one["username"] for one in each["accounts"]], each["unread"])
        for each in await person.scroll("conversations", limit=1)
    ]


async def test_a_conversation_is_there_at_once_for_its_members_only(server):
    ann, bob, cy = await server.people("ann bob cy")
    await ann.post("@bob in the open")
    first = await say(ann, "@bob psst")
    assert await listed(ann) == [(first["id"], ["bob"], False)]
    assert await listed(bob) == [(first["id"], ["ann"], True)]
    note = await say(ann, "a note")
    answer = await say(bob, "@ann yes?", first)
    assert await listed(ann) == [(answer["id"], ["bob"], True), (note["id"], ["ann"], False)]
    assert await listed(bob) == [(answer["id"], ["ann"], False)]
    assert ids(await ann.scroll("timelines/direct", limit=2)) == ids([answer, note, first])
    assert await listed(cy) == await cy.get("timelines/direct") == []

    wider = await say(bob, "@ann @cy all of us", answer)
    assert await listed(cy) == [(wider["id"], ["bob", "ann"], True)]
    assert len(await listed(bob)) == 2


async def test_reading_and_deleting_are_for_oneself(server):
    ann, bob, cy = await server.people("ann bob cy")
    first = await say(ann, "@bob psst")
    path = f"conversations/{(await bob.get('conversations'))[0]['id']}"
    assert (await bob.do(f"{path}/read"))["unread"] is False
    assert (await bob.do(f"{path}/unread"))["unread"] is True
    assert (await cy.call("POST", f"{path}/read")).status_code == 404
    assert (await cy.call("DELETE", path)).status_code == 404
    await bob.ok("DELETE", path)
    assert await listed(bob) == []
    assert await listed(ann) == [(first["id"], ["bob"], False)]
    again = await say(ann, "@bob still there?", first)
    assert await listed(bob) == [(again["id"], ["ann"], True)]


async def test_deleting_the_last_post_falls_back_to_the_one_before(server):
    ann, bob, cy = await server.people("ann bob cy")
    first = await say(bob, "@ann psst")
    other = await say(cy, "@bob hello")
    last = await say(ann, "@bob oops", first)
    await ann.delete(last)
    assert await listed(bob) == [(other["id"], ["cy"], True), (first["id"], ["ann"], False)]
    await bob.delete(first)
    assert await listed(ann) == []


async def test_a_blocked_member_is_not_heard(server):
    ann, bob, cy = await server.people("ann bob cy")
    first = await say(bob, "@ann @cy plans")
    await say(cy, "@ann @bob rude", first)
    await say(cy, "@ann ruder")
    await ann.act("block", cy)
    assert await listed(ann) == [(first["id"], ["bob", "cy"], True)]
    assert ids(await ann.get("timelines/direct")) == [first["id"]]


async def test_an_edit_brings_in_the_newly_named(server):
    ann, bob, cy = await server.people("ann bob cy")
    post = await say(ann, "@bob psst")
    await ann.ok("PUT", f"statuses/{post['id']}", status="@cy psst")
    assert await listed(cy) == [(post["id"], ["ann"], True)]
    assert await listed(ann) == [(post["id"], ["cy"], False)]
    assert await listed(bob) == []
