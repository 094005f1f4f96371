"""What the rate limiter adds to a request, from its bytes in to its bytes out.

Two apps, with the limiter on and off, take turns in one process behind the server's own HTTP
connection. Only the socket is missing, whose noise would drown a few microseconds.
"""

import asyncio
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

import uvicorn
import uvloop
from falcon.asgi import App
from uvicorn.server import ServerState

from bench.load import Request
from bench.report import print_row
from chirrup.actions.accounts import create_account
from chirrup.actions.security.oauth import issue_token
from chirrup.cli.asgi import add_doors
from chirrup.cli.connection import LimitedConnection
from chirrup.cli.wiring import deployed
from chirrup.model.settings import Settings

_PATH = "/api/v1/instance/peers"
_MEMBERS_PATH = "/api/v1/domain_blocks"
_SENDERS = 1000
_ROUNDS = 60


class _Wire(asyncio.Transport):
    def __init__(self):
        super().__init__({"peername": ("127.0.0.1", 1), "sockname": ("127.0.0.1", 2)})
        self.answered = None

    def writelines(self, parts):
        self.answered.set_result(parts[0])

    def is_closing(self):
        return False

    def resume_reading(self):
        pass


class _Client:
    def __init__(self, core):
        app = App()
        add_doors(app, core)
        config = uvicorn.Config(app, proxy_headers=False, access_log=False, log_level="error")
        self._wire = _Wire()
        self._connection = LimitedConnection(config, ServerState(), {})
        self._connection.connection_made(self._wire)

    async def microseconds(self, requests):
        loop, started = asyncio.get_running_loop(), time.thread_time()
        for request in requests:
            self._wire.answered = loop.create_future()
            self._connection.data_received(request)
            self.head = await self._wire.answered
            assert self.head.startswith(b"HTTP/1.1 200"), self.head
        return (time.thread_time() - started) / len(requests) * 1e6


async def _measure(folder):
    async with AsyncExitStack() as stack:
        clients = []
        for is_on in True, False:
            settings = Settings(
                data=folder, rate_limits=is_on, rate_limit_scale=1, trusted_proxies="127.0.0.1"
            )
            core, *_ = await stack.enter_async_context(deployed(settings))
            clients.append(_Client(core))
        ids = await asyncio.gather(*(create_account(core, f"m{n}") for n in range(_SENDERS)))
        tokens = await asyncio.gather(*(issue_token(core, id, None, ("read",)) for id in ids))
        visit = Request(_PATH).encode("bench")[:-2] + b"X-Forwarded-For: 10.0.%d.%d\r\n\r\n"
        on, off = clients
        for name, requests in {
            "By token and account": [Request(_MEMBERS_PATH, t).encode("bench") for t, _ in tokens],
            "By forwarded address": [visit % divmod(n, 256) for n in range(_SENDERS)],
        }.items():
            pairs = [
                (await on.microseconds(requests), await off.microseconds(requests))
                for _ in range(_ROUNDS)
            ]
            assert b"x-ratelimit-remaining" in on.head
            assert b"x-ratelimit-remaining" not in off.head
            figures = [*map(median, zip(*pairs, strict=True)), median(a - b for a, b in pairs)]
            print_row([name, *(f"{figure:.1f}" for figure in figures), "5"])


def limits(bench=None):
    print(f"\n### The rate limiter, with {_SENDERS:,} senders, in CPU µs a request\n")
    print_row(["Counted", "On", "Off", "Cost", "Limit"])
    print_row(["---", *["--:"] * 4])
    with tempfile.TemporaryDirectory() as folder:
        uvloop.run(_measure(Path(folder)))


if __name__ == "__main__":  # without loading the network, as `python -m bench limits` does
    limits()
