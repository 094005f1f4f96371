"""Open streams: the memory of 10,000 idle ones, and how soon a post reaches 500 followers."""

import asyncio
import base64
import random
import resource
import time
from urllib.parse import urlsplit

import httpx
import uvloop

from bench.processes import chirrup_server, run_chirrup
from bench.report import print_row

STREAMS = 10_000
FOLLOWERS = 500
POSTS = 100
_AUTHOR = "broadcaster"
_COLUMNS = ("Door", "Streams", "MB, limit 400", "p50 ms", "p99 ms, limit 50", "CPU µs a delivery")
_DOORS = {
    "Server-sent events": "",
    "WebSocket": "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    f"Sec-WebSocket-Key: {base64.b64encode(bytes(16)).decode()}\r\n",
}


class _Listener(asyncio.Protocol):
    """Only notes when bytes arrive: a real client for each would take the server's CPU."""

    def __init__(self, arrivals):
        self.opened = asyncio.get_running_loop().create_future()
        self._arrivals = arrivals

    def data_received(self, data):
        if not self.opened.done():
            self.opened.set_result(data.split()[1])
        elif b"spoiler_text" in data:
            self._arrivals.put_nowait(time.perf_counter())


def streams(bench):
    """Each stream is another account's, with its follows from the real graph."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    settings = bench.fresh_copy()
    names = random.Random(bench.options.seed).sample(bench.network.accounts, STREAMS)
    follows = bench.folder / "listeners.csv"
    follows.write_text(
        "follower,followee\n" + "".join(f"{n},{_AUTHOR}\n" for n in names[:FOLLOWERS])
    )
    run_chirrup(settings, "import", "network", "--follows", follows)
    author, *tokens = run_chirrup(settings, "token", _AUTHOR, *names).split()
    print(f"\n### A post to {FOLLOWERS} connected followers, from its request to each arrival\n")
    print_row(_COLUMNS)
    print_row(["---", *["--:"] * (len(_COLUMNS) - 1)])
    for door in _DOORS:
        with chirrup_server(settings) as target:
            uvloop.run(_measure(target, door, author, tokens))


async def _measure(target, door, author, tokens):
    arrivals = asyncio.Queue()
    transports = []
    headers = {"Authorization": f"Bearer {author}"}
    async with httpx.AsyncClient(base_url=target.url, headers=headers) as client:
        await client.get("/health")  # the client's own start-up is no part of a delay
        for count in (FOLLOWERS, STREAMS):
            while len(transports) < count:
                some = tokens[len(transports) :][:100]
                opening = (_open(target, door, token, arrivals) for token in some)
                transports += await asyncio.gather(*opening)
            cpu_before = target.settled_cpu_seconds()
            delays = sorted([each for _ in range(POSTS) for each in await _post(client, arrivals)])
            cpu = (target.cpu_seconds() - cpu_before) / len(delays)
            megabytes = target.largest_process_megabytes()
            p50, p99 = (delays[len(delays) * share // 100] * 1000 for share in (50, 99))
            figures = (count, megabytes, p50, p99, cpu * 1e6)
            print_row([door, *(f"{figure:,.0f}" for figure in figures)])
    for transport in transports:
        transport.close()


async def _open(target, door, token, arrivals):
    address = urlsplit(target.url)
    transport, listener = await asyncio.get_running_loop().create_connection(
        lambda: _Listener(arrivals), address.hostname, address.port
    )
    transport.write(
        f"GET /api/v1/streaming?stream=user HTTP/1.1\r\nHost: {address.netloc}\r\n"
        f"Authorization: Bearer {token}\r\n{_DOORS[door]}\r\n".encode()
    )
    if (status := await listener.opened) not in (b"101", b"200"):
        raise SystemExit(f"A stream was refused with {status.decode()}")
    return transport


async def _post(client, arrivals):
    """The seconds that it took to reach each follower."""
    await asyncio.sleep(0.02)
    started = time.perf_counter()
    (await client.post("/api/v1/statuses", json={"status": "Good morning"})).raise_for_status()
    async with asyncio.timeout(30):
        return [await arrivals.get() - started for _ in range(FOLLOWERS)]
