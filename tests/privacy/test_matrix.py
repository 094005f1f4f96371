"""Every visibility, by every relation, by every route in the route table."""

import asyncio
import re
from collections import defaultdict
from contextlib import AsyncExitStack

import pytest

from chirrup.api.openapi import describe_api
from chirrup.api.routing import all_routes
from chirrup.model.accounts import Role
from chirrup.model.oauth import ADMIN_SCOPES
from tests.privacy.doors import (
    FINDING_POSTS,
    FOR_MODERATORS,
    FOR_THE_AUTHOR_ALONE,
    PAGES,
    SHOWN_AS_TO_A_VISITOR,
    STREAMING_POSTS,
    TAKING_A_POST,
    TRYING_RULES,
    WITHOUT_POSTS,
)
from tests.privacy.doors_cases import SHOWING_EVIDENCE
from tests.privacy.world import KINDS, MAY_SEE, World, kinds_shown
from tests.support.streams import EventStream, SocketStream
from tests.support.waiting import until

SOCKET_CHANNELS = (
    "user",
    "user:notification",
    "public",
    "public:local",
    "hashtag",
    "hashtag:local",
    "list",
    "direct",
)
MISSING = "12345678901234567"
# Where a reader is shown every post that they may see, and not only no other.
COMPLETE = ("GET /api/v1/accounts/{id}/statuses", "GET /api/v1/statuses/{id}/context")


@pytest.fixture
async def world(server):
    return await World(server).build()


def may_see(name, relation):
    return MAY_SEE["logged_out" if name in SHOWN_AS_TO_A_VISITOR else relation]


async def knock(world, name, door, reader, *about):
    method, path = name.split()
    return [
        await reader.person.call(method, path.format(**fields), **params)
        for fields, params in door(world, reader, *about)
    ]


def test_every_route_is_classified():
    with_posts = {*TAKING_A_POST, *FINDING_POSTS, *STREAMING_POSTS, *FOR_MODERATORS, *TRYING_RULES}
    with_posts |= SHOWING_EVIDENCE
    routes = {route.name for route in all_routes()} | {f"GET {path}" for path in PAGES}
    assert routes == with_posts | WITHOUT_POSTS, "bring tests/privacy/doors.py up to date"
    assert not with_posts & WITHOUT_POSTS


def test_routes_said_to_be_without_posts_have_no_room_for_one():
    description = describe_api("")
    schemas = description["components"]["schemas"]

    def entities_in(schema, found):
        for name in set(re.findall(r"#/components/schemas/([\w.]+)", str(schema))) - found:
            found.add(name)
            entities_in(schemas[name], found)
        return found

    for name in WITHOUT_POSTS:
        method, path = name.split()
        operation = description["paths"][path][method.lower()]
        answers = entities_in(operation["responses"]["200"], set())
        assert not answers & {"Status", "StatusEdit", "StatusSource", "Poll"}, name
        assert not re.search(r"v1/(statuses|polls)/", path), name
        assert "status_id" not in str([operation["parameters"], operation.get("requestBody")]), name


async def test_no_route_finds_a_hidden_post(world):
    async def sweep():
        shown = defaultdict(set)

        async def try_every_door(relation, reader):
            for name, door in FINDING_POSTS.items():
                for response in await knock(world, name, door, reader):
                    assert response.status_code in (200, 401, 404), (name, response.text)
                    shown[name, relation] |= kinds_shown(response.text)
            for name in WITHOUT_POSTS:
                if name.startswith("GET") and "{" not in name:
                    response = await reader.person.call(*name.split())
                    assert not kinds_shown(response.text), name

        # All at once: in a cluster, each of these thousands of requests waits for other processes.
        await asyncio.gather(*(try_every_door(*each) for each in world.readers.items()))
        return shown

    def check(shown):
        leaks = {key: kinds - may_see(*key) for key, kinds in shown.items()}
        assert {key: kinds for key, kinds in leaks.items() if kinds} == {}
        for name in COMPLETE:
            assert {relation: shown[name, relation] for relation in MAY_SEE} == MAY_SEE, name

    # This fills the caches, and shows that each route does lead to the posts.
    before = await sweep()
    assert {name for (name, _), kinds in before.items() if kinds} == FINDING_POSTS.keys()
    assert before["GET /api/v1/bookmarks", "blocked"] == set(KINDS)
    assert "private" in before["GET /api/v1/notifications", "removed"]

    await world.break_ties()
    check(await sweep())
    await world.server.settle()
    check(await sweep())


async def test_a_hidden_post_answers_as_a_missing_one(world):
    await world.break_ties()
    own_view = await world.as_the_author_sees_them()
    different = {}

    async def try_every_door(relation, reader):
        for name, door in TAKING_A_POST.items():
            hidden = set(KINDS) - may_see(name, relation)
            missing = _outcomes(await knock(world, name, door, reader, MISSING))
            for kind in hidden:
                for id in filter(None, (world.posts[kind]["id"], world.boost_ids.get(kind))):
                    answers = _outcomes(await knock(world, name, door, reader, id))
                    if answers != missing:
                        different[name, relation, kind] = answers

    await asyncio.gather(*(try_every_door(*each) for each in world.readers.items()))
    assert different == {}
    assert await world.as_the_author_sees_them() == own_view


async def test_a_visible_post_is_served_and_only_its_author_changes_it(world):
    await world.break_ties()
    others = [relation for relation in MAY_SEE if relation != "self"]
    for name, door in TAKING_A_POST.items():
        for relation in others:
            reader = world.readers[relation]
            for kind in may_see(name, relation):
                answers = await knock(world, name, door, reader, world.posts[kind]["id"])
                statuses = {answer.status_code for answer in answers}
                if name in FOR_THE_AUTHOR_ALONE:
                    assert statuses <= {401, 403, 404, 422}, (name, relation, kind)
                elif relation != "logged_out":
                    may_refuse = name.startswith("POST") and kind in ("private", "direct")
                    assert statuses <= ({200, 403, 422} if may_refuse else {200}), (name, relation)
                for answer in answers:
                    assert kinds_shown(answer.text) <= may_see(name, relation), (name, relation)
        # So each of the matrix's requests is one that can succeed.
        own = await knock(world, name, door, world.readers["self"], world.posts["public"]["id"])
        assert {answer.status_code for answer in own} == {200}, name


async def test_moderating_trends_shows_only_public_posts(world):
    await world.break_ties()
    moderator = await world.server.person("moderator", ADMIN_SCOPES, role=Role.MODERATOR)
    for name in FOR_MODERATORS:
        method, path = name.split()
        answers = [
            await moderator.call(method, path.format(id=id))
            for id in (*(post["id"] for post in world.posts.values()), *world.boost_ids.values())
        ]
        assert {answer.status_code for answer in answers} <= {200, 404}
        assert kinds_shown("".join(answer.text for answer in answers)) == {"public"}


def _outcomes(responses):
    return [(each.status_code, each.text, each.headers.get("link")) for each in responses]


async def test_no_stream_carries_a_hidden_post(world):
    alice, kinds = world.alice, set(KINDS) - {"deleted"}
    async with AsyncExitStack() as stack:
        streams = {}
        for name in STREAMING_POSTS:
            for relation, reader in world.readers.items():
                query = {"stream": "user", "tag": "topic", "list": reader.list_id}
                stream = EventStream(reader.person, name.split()[1], **query)
                await stack.enter_async_context(stream)
                assert stream.response.status_code == (200 if reader.person.token else 401)
                if reader.person.token:
                    streams[name, relation] = stream
        for channel in SOCKET_CHANNELS:
            for relation, reader in world.readers.items():
                socket = SocketStream(
                    reader.person, stream=channel, tag="topic", list=reader.list_id
                )
                await stack.enter_async_context(socket)
                assert socket.is_open == bool(reader.person.token)
                if socket.is_open:
                    streams[f"WebSocket {channel}", relation] = socket

        async def flush(mark):
            """Events come in order, so a stream that has the mark has had all before it."""
            await world.server.settle()
            await world.relay.post(f"{mark} #topic")
            for reader in world.readers.values():
                await world.relay.post(f"{mark} @{reader.person.name}", visibility="direct")
            await world.server.settle()
            heard = [stream for (name, _), stream in streams.items() if "remote" not in name]
            await until(lambda: all(mark in stream.text for stream in heard), "streams catch up")

        await flush("opening")
        for stream in streams.values():
            stream.text = ""
        await world.break_ties()
        for kind in kinds:
            await alice.act("unpin", world.posts[kind])
            await world.post(kind)
        await flush("posted")
        for kind in kinds:
            await alice.delete(world.posts[kind])
        await flush("closing")

    for (name, relation), stream in streams.items():
        shown = kinds_shown(stream.text)
        deleted = {kind for kind in kinds if f"data: {world.posts[kind]['id']}\n" in stream.text}
        assert shown | deleted <= MAY_SEE[relation], (name, relation)
    for relation in ("self", "mentioned", "follower"):
        for name in ("GET /api/v1/streaming/user", "WebSocket user"):
            assert kinds_shown(streams[name, relation].text) == MAY_SEE[relation]
