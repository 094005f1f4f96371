"""The server's own HTTP connection on loopback, before an app whose work moves a false clock."""

import asyncio
import time
from collections import Counter
from contextlib import asynccontextmanager

import uvicorn
from uvicorn.server import ServerState

from chirrup.backends.pacing import QUEUE
from chirrup.cli import turnstile
from chirrup.cli.connection import LimitedConnection


@asynccontextmanager
async def crowd(monkeypatch, size, seconds_each, database=None, served=None):
    spent = 0.0

    async def app(scope, receive, send):
        nonlocal spent
        spent += seconds_each
        if scope["path"] == "/slow":
            await database.wait()
        for _ in range(3 if scope["path"] == "/steps" else 0):
            await asyncio.sleep(0)
        if served is not None:
            served.append(scope["path"])
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    async def ask(connections, path):
        for _, writer in connections:
            writer.write(b"GET %b HTTP/1.1\r\nHost: x\r\nAccept: text/html\r\n\r\n" % path)
        heads = [await reader.readuntil(b"\r\n\r\n") for reader, _ in connections]
        for head, (reader, _) in zip(heads, connections, strict=True):
            if b" 503 " in head:
                assert b"retry-after: 2" in head
                is_page = not path.startswith(b"/api/")
                assert (b"text/html" if is_page else b"application/json") in head
                assert b"too busy" in await reader.readuntil(b"</main>\n" if is_page else b"}")
        return Counter(int(head[9:12]) for head in heads)

    start = time.monotonic()
    monkeypatch.setattr(turnstile, "monotonic", lambda: start + spent)
    monkeypatch.setattr(turnstile, "_SHORT_QUEUE", 10)
    config, state = uvicorn.Config(app, access_log=False, log_config=None), ServerState()
    listening = await asyncio.get_running_loop().create_server(
        lambda: LimitedConnection(config, state, {}), "127.0.0.1", 0
    )
    async with listening:
        address = listening.sockets[0].getsockname()
        connections = [await asyncio.open_connection(*address) for _ in range(size)]
        await ask(connections[-1:], b"/")  # all are accepted by now
        yield lambda count, path=b"/", first=0: ask(connections[first : first + count], path)
        for _, writer in connections:
            writer.close()


async def test_the_late_end_of_a_crowd_is_refused_and_the_next_few_are_served(monkeypatch):
    async with crowd(monkeypatch, 100, seconds_each=0.1) as ask:
        answers = await ask(100)
        assert 20 <= answers[204] <= 40
        assert answers[503] == 100 - answers[204]
        assert (await ask(100, b"/api/v1/instance"))[503]
        assert await ask(10) == {204: 10}
        assert await ask(100, b"/health") == {204: 100}


async def test_background_work_is_told_of_a_queue_and_of_its_end(monkeypatch):
    async with crowd(monkeypatch, 100, seconds_each=0.001) as ask:
        asking, delays = asyncio.create_task(ask(100)), []
        while not asking.done():
            delays.append(QUEUE.delay)
            await asyncio.sleep(0)
        assert 0.01 < max(delays) <= 0.1
        assert QUEUE.delay == 0


async def test_a_crowd_that_is_served_in_time_is_not_refused(monkeypatch):
    async with crowd(monkeypatch, 100, seconds_each=0.001) as ask:
        assert await ask(100) == {204: 100}


async def test_what_is_under_way_does_not_wait_for_a_crowd_at_each_step(monkeypatch):
    served = []
    async with crowd(monkeypatch, 200, seconds_each=0, served=served) as ask:
        await asyncio.gather(ask(1, b"/steps"), ask(199, first=1))
    assert served.index("/steps") < 100


async def test_nobody_joins_a_long_queue_for_the_database(monkeypatch):
    monkeypatch.setattr(turnstile, "_PATIENCE", 0.05)
    database = asyncio.Event()
    async with crowd(monkeypatch, 60, seconds_each=0.002, database=database) as ask:
        waiting = asyncio.create_task(ask(50, b"/slow"))
        async with asyncio.timeout(10):
            while await ask(1, first=50) != {503: 1}:  # noqa: ASYNC110
                await asyncio.sleep(0.001)
        database.set()
        assert (await waiting)[204] > 20
        assert await ask(10) == {204: 10}
