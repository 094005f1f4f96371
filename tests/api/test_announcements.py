import asyncio

from chirrup.actions.announcements import announce, remove_announcement
from chirrup.actions.emoji import add_emoji, remove_emoji
from chirrup.model import clock
from tests.support.images import PIXEL_GIF


async def reactions(person):
    [announcement] = await person.get("announcements")
    return [(each["name"], each["count"], each["me"]) for each in announcement["reactions"]]


async def test_an_announcement_is_read_by_one_account_at_a_time(server):
    alice, bob = await server.people("alice bob")
    await add_emoji(server.core, {"wave": PIXEL_GIF})
    id = await announce(server.core, "<b>Hello</b> @alice :wave: #news")
    await alice.do(f"announcements/{id}/dismiss")
    await alice.do(f"announcements/{id}/dismiss")

    [seen], [unseen] = await alice.get("announcements"), await bob.get("announcements")
    assert (seen["read"], unseen["read"]) == (True, False)
    assert seen["content"].startswith("<p>&lt;b&gt;Hello")
    assert seen["mentions"][0]["id"] == alice.id
    assert (seen["tags"][0]["name"], seen["emojis"][0]["shortcode"]) == ("news", "wave")

    await remove_announcement(server.core, id)
    assert await bob.get("announcements") == []
    assert (await bob.call("POST", f"announcements/{id}/dismiss")).status_code == 404


async def test_an_announcement_ends(server, advance_clock):
    alice = await server.person("alice")
    id = await announce(server.core, "Down tonight", clock.now() + clock.DAY)
    assert len(await alice.get("announcements")) == 1
    advance_clock(clock.DAY)
    assert await alice.get("announcements") == []
    assert (await alice.call("PUT", f"announcements/{id}/reactions/👍")).status_code == 404


async def test_reactions_count_each_account_once(server):
    alice, bob = await server.people("alice bob")
    await add_emoji(server.core, {"wave": PIXEL_GIF})
    path = f"announcements/{await announce(server.core, 'Hello')}/reactions"
    for person, name in [(alice, "👍"), (alice, "👍"), (bob, "👍"), (bob, "wave")]:
        await person.ok("PUT", f"{path}/{name}")
    assert await reactions(alice) == [("👍", 2, True), ("wave", 1, False)]
    assert (await alice.call("PUT", f"{path}/words")).status_code == 422

    await alice.ok("DELETE", f"{path}/👍")
    await remove_emoji(server.core, "wave")
    assert await reactions(alice) == [("👍", 1, False)]
    assert await reactions(bob) == [("👍", 1, True)]


async def test_eight_kinds_of_reaction_fit_however_many_come_at_once(server):
    alice = await server.person("alice")
    path = f"announcements/{await announce(server.core, 'Hello')}/reactions"
    answers = await asyncio.gather(
        *(alice.call("PUT", f"{path}/{x}") for x in "🍎🍐🍊🍋🍌🍉🍇🍓🍒🍑")
    )
    assert sorted(answer.status_code for answer in answers) == [200] * 8 + [422] * 2
    assert len(await reactions(alice)) == 8
