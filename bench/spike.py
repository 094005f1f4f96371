"""An open-loop spike: requests leave on schedule, whether or not earlier ones were answered."""

import asyncio
import time
from collections import defaultdict
from statistics import quantiles
from urllib.parse import urlsplit

import uvloop

from bench.load import drive
from bench.report import print_row

_PHASES = (("Before", 0.3, 2), ("Spike", 3, 4), ("The second after", 0.3, 1), ("Later", 0.3, 2))
_MOST_CONNECTIONS = 4000
_MOST_PER_SECOND = 6000
_PATH = "/api/v2/search?q=the&limit=40"  # costly, so that one client can outrun the server


class _Sender:
    """To loopback only. Each answer is noted with its delay from when it was due to leave."""

    def __init__(self, port, keeps_alive):
        self.answers = defaultdict(lambda: defaultdict(list))
        self._port, self._keeps_alive = port, keeps_alive
        self._idle, self._busy = [], 0

    async def run(self, requests, capacity):
        if self._keeps_alive:  # as a proxy does
            self._idle = [await self._connect() for _ in range(_MOST_CONNECTIONS)]
        async with asyncio.timeout(60), asyncio.TaskGroup() as tasks:
            for phase, load, seconds in _PHASES:
                rate, start = min(load * capacity, _MOST_PER_SECOND), time.monotonic()
                for number in range(int(rate * seconds)):
                    if (wait := (due := start + number / rate) - time.monotonic()) > 0:
                        await asyncio.sleep(max(wait, 0.002))
                    tasks.create_task(self._ask(requests[number % len(requests)], phase, due))
        for _, writer in self._idle:
            writer.close()

    def _connect(self):
        return asyncio.open_connection("127.0.0.1", self._port, limit=2**20)

    async def _ask(self, request, phase, due):
        if self._busy >= _MOST_CONNECTIONS:
            return self.answers[phase]["unsent"].append(0)
        self._busy += 1
        reader, writer = self._idle.pop() if self._idle else await self._connect()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        status = int(head[9:12])
        assert status == 200 or (status == 503 and b"retry-after" in head), head
        self.answers[phase][status].append((time.monotonic() - due) * 1000)
        self._busy -= 1
        return self._idle.append((reader, writer)) if self._keeps_alive else writer.close()


def _delays(milliseconds):
    if len(milliseconds) < 2:
        return ""
    cuts = quantiles(milliseconds, n=100, method="inclusive")
    return f"{cuts[49]:,.0f}, {cuts[98]:,.0f}"


def measure(target, requests):
    capacity = drive(target, requests, seconds=2).per_second
    address = urlsplit(target.url)
    encoded = [request.encode(address.netloc) for request in requests]
    print(f"\n### A spike of three times the {capacity:,.0f} requests a second that are served\n")
    columns = ["Served", "p50, p99 ms", "Refused", "p50, p99 ms", "Not sent"]
    print_row(["Connections", "Phase", *columns])
    print_row(["---", "---", *["--:"] * len(columns)])
    for label, keeps_alive in ("Kept open", True), ("One a request", False):
        sender = _Sender(address.port, keeps_alive)
        uvloop.run(sender.run(encoded, capacity))
        for phase, by_status in sender.answers.items():
            served, refused, unsent = by_status[200], by_status[503], by_status["unsent"]
            cells = [len(served), _delays(served), len(refused), _delays(refused), len(unsent)]
            print_row([label, phase, *map(str, cells)])


def spike(bench):
    with bench.session(bench.fresh_copy()) as session:
        measure(session.target, session.reads(_PATH))
