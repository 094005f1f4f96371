"""What streams are sent. The doors are tested on a real server, in tests/api/test_streaming.py."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from chirrup.actions.deletion import delete_account
from chirrup.derived import crowds
from chirrup.model.errors import Forbidden, Invalid, NotFound
from chirrup.model.events.base import Reset
from chirrup.model.events.posts import Posted
from chirrup.model.posts import Visibility
from chirrup.reads.live import hub as hubs
from chirrup.reads.live import stream as streams
from chirrup.reads.live.channels import Channel
from chirrup.reads.live.hub import hub_of
from chirrup.reads.live.stream import Ending, Message
from chirrup.reads.oauth import authenticate

_MARK = Message(Channel("user"), "mark")


class Listener:
    def __init__(self, person, stream):
        self.server, self.stream = person.server, stream

    async def heard(self):
        """The event and the payload of each message since the last call."""
        await flush(self.server)
        self.stream.put(_MARK)
        messages = []
        while (message := await self.stream.take()) not in (_MARK, None):
            messages.append((message.event, json.loads(message.payload or "null")))
        return messages

    async def ids(self, event="update"):
        found = [payload for name, payload in await self.heard() if name == event]
        return [str(each) if event == "delete" else each["id"] for each in found]


async def flush(server):
    """Returns once all that has happened has gone through the live channel and the hub."""
    await server.settle()
    core, arrived = server.core, asyncio.Event()
    probe = Posted(id(arrived), -1, Visibility.PUBLIC, pulled=True)
    await core.live.listen(lambda events: probe in events and arrived.set())
    await core.live.publish([probe])
    await asyncio.wait_for(arrived.wait(), 10)
    await hub_of(core).idle()


@pytest.fixture
async def listen(start_server):
    async with AsyncExitStack() as stack:

        async def open_stream(person, *channel):
            core = person.server.core
            await flush(person.server)
            bearer, _ = await authenticate(core, person.token)
            stream = await stack.enter_async_context(hub_of(core).opened(bearer))
            await hub_of(core).subscribe(stream, Channel(*channel))
            return Listener(person, stream)

        yield open_stream


@pytest.mark.parametrize("threshold", [0, 1000], ids=["pulled", "pushed"])
async def test_each_stream_carries_what_its_timeline_shows(start_server, listen, threshold):
    server = await start_server(celebrity_threshold=threshold)
    ann, bob, cy, di, rude, muted = await server.people("ann bob cy di rude muted")
    await ann.follow(bob, cy)
    await ann.act("mute", muted)
    await rude.act("block", ann)
    await ann.do("tags/cats/follow")
    list_id = (await ann.do("lists", title="close"))["id"]
    await ann.do(f"lists/{list_id}/accounts", account_ids=[bob.id])
    listeners = {
        "timelines/home": await listen(ann, "user"),
        "timelines/public": await listen(ann, "public"),
        "timelines/public?only_media=1": await listen(ann, "public:media"),
        "timelines/public?remote=1": await listen(ann, "public:remote"),
        "timelines/tag/cats": await listen(ann, "hashtag", "Cats"),
        f"timelines/list/{list_id}": await listen(ann, "list", list_id),
    }
    for author in (ann, bob, di, rude, muted):
        for visibility in ("unlisted", "private", "direct", "public"):
            post = await author.post("#cats", visibility=visibility)
        await bob.reply(post)
    plain = await di.post("no tag")
    for booster in (bob, cy):
        await booster.act("reblog", post)
        await booster.act("reblog", plain)

    sizes = []
    for path, listener in listeners.items():
        streamed = await listener.ids()
        assert sorted(streamed, reverse=True) == [each["id"] for each in await ann.scroll(path)]
        sizes.append(len(streamed))
    assert sizes == [11, 5, 0, 0, 3, 6]


async def test_a_status_is_written_for_its_reader(server, listen):
    ann, bob, cy, di = await server.people("ann bob cy di")
    await ann.follow(bob)
    await cy.follow(bob)
    post = await di.post("tea?", poll={"options": ["yes", "no"], "expires_in": 300})
    await ann.act("favourite", post)
    await ann.do(f"polls/{post['poll']['id']}/votes", choices=[1])
    listeners = {person: await listen(person, "user") for person in (ann, cy)}
    boost = await bob.act("reblog", post)
    for person, listener in listeners.items():
        status = await person.get(f"statuses/{boost['id']}")
        assert status["reblog"]["favourited"] == (person is ann)
        assert await listener.heard() == [("update", status)]


async def test_an_open_stream_follows_changes_of_sources(server, listen):
    ann, bob, cy = await server.people("ann bob cy")
    list_id = (await ann.do("lists", title="close"))["id"]
    home, listed = await listen(ann, "user"), await listen(ann, "list", list_id)
    await ann.follow(bob)
    await ann.do("tags/cats/follow")
    await ann.do(f"lists/{list_id}/accounts", account_ids=[bob.id])
    await flush(server)
    by_bob, tagged = await bob.post(), await cy.post("#cats")
    assert sorted(await home.ids()) == [by_bob["id"], tagged["id"]]
    assert await listed.ids() == [by_bob["id"]]

    await ann.ok("DELETE", f"lists/{list_id}")
    await bob.act("block", ann)
    await bob.post("#cats")
    assert await home.heard() == await listed.heard() == []


async def test_edits_and_deletes_go_to_those_who_could_see_the_post(server, listen):
    ann, fan, named, stranger = await server.people("ann fan named stranger")
    await fan.follow(ann)
    private = await ann.post("#cats @named", visibility="private")
    direct = await ann.post("#cats @named", visibility="direct")
    public = await ann.post("#cats")
    expected = {
        await listen(fan, "user"): [private, public],
        await listen(named, "user"): [private, direct],
        await listen(named, "direct"): [direct],
        await listen(stranger, "user"): [],
        await listen(stranger, "public"): [public],
        await listen(stranger, "hashtag", "cats"): [public],
    }
    for post in (private, direct, public):
        text = "#cats again" if post is public else "#cats @named again"
        await ann.ok("PUT", f"statuses/{post['id']}", status=text)
    for listener, posts in expected.items():
        assert await listener.ids("status.update") == [post["id"] for post in posts]
    for post in (private, direct, public):
        await ann.delete(post)
    for listener, posts in expected.items():
        assert await listener.ids("delete") == [post["id"] for post in posts]


async def test_notifications_and_conversations(server, listen):
    ann, bob, cy = await server.people("ann bob cy")
    user, bell = await listen(ann, "user"), await listen(ann, "user:notification")
    direct, bystander = await listen(ann, "direct"), await listen(cy, "direct")
    await bob.post("@ann psst", visibility="direct")
    await server.settle()
    expected = [("notification", each) for each in await ann.get("notifications")]
    assert len(expected) == 1
    assert await user.heard() == await bell.heard() == expected
    assert await direct.heard() == [("conversation", (await ann.get("conversations"))[0])]
    assert await bystander.heard() == []

    await ann.ok("PATCH", "/api/v2/notifications/policy", for_not_following="filter")
    await cy.follow(ann)
    assert await bell.heard() == []
    await ann.do(f"notifications/requests/{cy.id}/accept")
    await ann.do("/api/v2/filters", title="quiet", context=["home"])
    assert await user.heard() == [("notifications_merged", 1), ("filters_changed", None)]


async def test_a_viral_post_sends_few_messages(server, listen, monkeypatch):
    monkeypatch.setattr(crowds, "LARGEST_SMALL_GROUP", 2)
    ann = await server.person("ann")
    post = await ann.post()
    bell = await listen(ann, "user:notification")
    for number in range(12):
        await (await server.person(f"fan{number}")).act("favourite", post)
        await server.settle()
    assert len(await bell.heard()) == 6  # for the first 2, then at 3, 5, 8 and 12


async def test_an_event_that_comes_twice_is_sent_once(server, listen):
    ann, bob = await server.people("ann bob")
    user = await listen(ann, "user")
    events = []
    await server.core.live.listen(events.extend)
    post = await ann.post()
    await flush(server)
    await ann.ok("PUT", f"statuses/{post['id']}", status="edited")
    await bob.follow(ann)
    assert sorted(name for name, _ in await user.heard()) == [
        "notification",
        "status.update",
        "update",
    ]
    await server.core.live.publish(list(events))
    assert await user.heard() == []


async def test_scopes_and_ownership(server, listen):
    ann = await server.person("ann", scopes=["read:statuses"])
    bob = await server.person("bob")
    user = await listen(ann, "user")
    await bob.follow(ann)
    assert await user.heard() == []
    with pytest.raises(Forbidden):
        await listen(ann, "user:notification")
    with pytest.raises(NotFound):
        await listen(ann, "list", (await bob.do("lists", title="mine"))["id"])


async def test_limits(server, listen, monkeypatch):
    monkeypatch.setattr(hubs, "MOST_STREAMS", 2)
    monkeypatch.setattr(hubs, "MOST_SUBSCRIPTIONS", 1)
    monkeypatch.setattr(streams, "MOST_WAITING_BYTES", 5000)
    ann = await server.person("ann")
    slow, quick = await listen(ann, "user"), await listen(ann, "user")
    with pytest.raises(Invalid, match="2 open streams"):
        await listen(ann, "user")
    with pytest.raises(Invalid, match="1 subscriptions"):
        await hub_of(server.core).subscribe(quick.stream, Channel("public"))
    for _ in range(6):
        post = await ann.post()
        assert await quick.ids() == [post["id"]]
    assert slow.stream.ending is Ending.TOO_SLOW
    assert await slow.stream.take() is None


async def test_deleting_an_account_ends_its_streams(server, listen):
    ann, bob = await server.people("ann bob")
    gone, bystander = await listen(ann, "public"), await listen(bob, "public")
    await delete_account(server.core, int(ann.id))
    await flush(server)
    assert gone.stream.ending is Ending.REVOKED
    assert not bystander.stream.ending


async def test_lost_events_end_every_stream(server, listen):
    user = await listen(await server.person("ann"), "user")
    await server.core.live.publish([Reset()])
    await flush(server)
    assert user.stream.ending is Ending.INTERRUPTED
