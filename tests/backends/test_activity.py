"""What every implementation of `Activity` promises."""

import asyncio

from chirrup.model.events.base import Reset
from chirrup.model.viewer import Authors
from tests.support.caching import posted
from tests.support.server import ids


async def heads(server, authors, pulled_only=False):
    await server.core.freshness.before_read()
    return (await server.core.activity.heads(authors, pulled_only=pulled_only)).tolist()


async def test_heads_bound_each_author_and_pass_over_the_silent(server):
    authors, activity = Authors([1, 2, 3]), server.core.activity
    assert await heads(server, authors) == [0, 0, 0]
    pushed = posted(2, 200, pulled=False)
    await activity.record([posted(1, 100), pushed, posted(1, 100)])
    await activity.record_delivery([pushed])
    assert await heads(server, authors) == [100, 200, 0]
    assert await heads(server, authors, pulled_only=True) == [100, 0, 0]
    assert await activity.horizon(polling=True) == 200
    assert await activity.horizon(polling=False) >= 200


async def test_posts_from_before_a_start_or_a_reset_are_covered(start_server):
    first = await start_server()
    alice, bob, carol = await first.people("alice bob carol")
    old = int((await alice.post())["id"])
    imported = int((await bob.post())["id"])

    async def move_in_bulk(tx):
        await tx.execute("UPDATE posts SET account_id = $1 WHERE id = $2", int(carol.id), imported)
        tx.emit(Reset())

    await first.core.write(0, move_in_bulk)
    authors = [int(alice.id), int(carol.id)]
    for server in first, await start_server():
        of_alice, of_carol = await heads(server, Authors(authors))
        assert of_alice >= old
        assert of_carol >= imported


async def test_a_poll_gets_each_of_many_concurrent_posts_once(start_server):
    """No consumer runs, so fan-out lags for the whole of it."""
    here = await start_server(celebrity_threshold=1000)
    there = await start_server(celebrity_threshold=1000)
    reader, *authors = await here.people("reader a b c d e f g h")
    await reader.follow(*authors)
    seen = [(await reader.post())["id"]]

    async def write(author):
        return [(await author.post())["id"] for _ in range(5)]

    async def poll():
        page = await reader.get("timelines/home", min_id=seen[-1], limit=40)
        seen.extend(reversed(ids(page)))

    writing = asyncio.gather(*(write(a.on([here, there][n % 2])) for n, a in enumerate(authors)))
    while not writing.done():
        await poll()
        await asyncio.sleep(0)
    await poll()
    assert seen[1:] == sorted(id for own in await writing for id in own)
