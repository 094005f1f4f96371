"""A cluster of real processes under load, for a test to break.

    async with Drill(settings, record_property) as drill:
        await drill.run(server.kill)  # the fault begins with the first `run`
        await asyncio.sleep(1)
        await drill.run(server.start)  # and recovery is timed from the end of the last
    assert not drill.failed("GET")

Leaving the block waits for recovery, stops the load, checks everything and reports.
"""

import asyncio
import time
from contextlib import AsyncExitStack

import httpx

from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.store import log
from chirrup.worker.lag import oldest_unhandled
from tests.drills.load import Load
from tests.support import oracle
from tests.support.process import Process, chirrup
from tests.support.server import Server
from tests.support.waiting import until

_PEOPLE = 12
_CLIENTS = 4
_WARM_UP_REQUESTS = 100
_STEADY_REQUESTS = 60  # this many in a row must succeed
_LIKE = _FOLLOW = 1


class Drill:
    """`observer` is a server in the test's own process. It runs no consumers."""

    def __init__(self, settings, record_property, workers=1):
        # Half of the people have this many followers, so posts are both pushed and pulled.
        self.settings = {"celebrity_threshold": 6, **settings}
        self._record = record_property
        self.web = Process(self.settings, with_worker=False)
        self.workers = [Process(self.settings, command="worker") for _ in range(workers)]
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        async with self._stack as stack:
            await self._start(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, kind, error, traceback):
        async with self._stack:
            if error is None:
                figures = await self._recover()
                await self._check()
                self._record("drill", figures)

    async def run(self, function, *arguments):
        """Calls something that blocks, such as a server's `stop`, while the load goes on."""
        result = await asyncio.to_thread(function, *arguments)
        self._acted_at = time.monotonic()
        return result

    async def requests(self, count):
        """Waits for so many more answers, good or bad."""
        wanted = len(self.load.outcomes) + count
        await until(lambda: len(self.load.outcomes) >= wanted, f"{count} requests are answered")

    def failed(self, *methods):
        failures = [each for each in self.load.outcomes if each.status != 200]
        return [each for each in failures if not methods or each.method in methods]

    async def _start(self, stack):
        self.observer = await Server(**self.settings).start()
        stack.push_async_callback(self.observer.stop)
        processes = [self.web, *self.workers]
        for process in processes:
            stack.callback(process.launch().kill)
        self.people = [await self.observer.person(f"p{number}") for number in range(_PEOPLE)]
        for number, person in enumerate(self.people):
            await person.follow(*self.people[:number])
        for process in processes:
            await asyncio.to_thread(process.wait_until_ready)
        self.http = await stack.enter_async_context(
            httpx.AsyncClient(base_url=f"{self.web.url}/api/v1/", timeout=30)
        )
        self.load = Load(self.http, self.people)
        self._loading = asyncio.create_task(self.load.run(_CLIENTS))
        stack.callback(self._loading.cancel)
        await self.requests(_WARM_UP_REQUESTS)
        await self._catch_up()
        assert not self.failed(), self.web.output()
        self._acted_at = time.monotonic()

    async def _recover(self):
        outcomes, acted_at = self.load.outcomes, self._acted_at

        def is_steady():
            last = outcomes[-_STEADY_REQUESTS:]
            return all(each.status == 200 and each.began > acted_at for each in last)

        await self._catch_up()
        caught_up = time.monotonic() - acted_at
        await until(is_steady, "requests succeed again")
        self.load.stop()
        await self._loading
        answering = max([0, *(each.ended - acted_at for each in self.failed())])
        slowest = max(each.ended - each.began for each in outcomes)
        return (
            f"{len(self.failed('GET'))} reads and {len(self.failed('POST', 'DELETE'))} writes "
            f"failed of {len(outcomes)}; slowest {slowest:.1f} s; "
            f"answering after {answering:.1f} s, consumers caught up after {caught_up:.1f} s"
        )

    async def _catch_up(self):
        """Waits until the workers have handled everything written so far."""
        db, now = self.observer.core.db, first_id_at(clock.now() + 1)

        async def has_caught_up():
            id = await oldest_unhandled(db, *(each.name for each in self.observer.worker.consumers))
            return id is None or id > now

        await until(has_caught_up, "the consumers catch up")

    async def _check(self):
        await self._catch_up()
        db, load = self.observer.core.db, self.load
        assert not load.faults, f"{load.faults}\n{self.web.output()}"
        assert not await log.failures(db)

        posts = {str(id) for id in await db.column("SELECT id FROM posts")}
        assert {id: id in posts for id in load.posts} == load.posts
        likes = {key: is_there for key, is_there in load.likes.items() if key[1] in posts}
        for ledger, sql in [
            (likes, f"SELECT account_id, post_id FROM marks WHERE kind = {_LIKE}"),
            (load.follows, f"SELECT account_id, target_id FROM relations WHERE kind = {_FOLLOW}"),
        ]:
            stored = {(str(one), str(other)) for one, other in await db.fetch(sql)}
            assert {key: key in stored for key in ledger} == ledger

        verifying = asyncio.create_task(asyncio.to_thread(chirrup, self.settings, "verify"))
        for person in self.people:
            assert await self._scroll(person, "home") == await oracle.home(db, person.id)
        assert await self._scroll(person, "public") == await oracle.public(db, person.id)
        assert await self._scroll(person, "tag/drill") == await oracle.tag(db, person.id, "drill")
        await verifying

    async def _scroll(self, person, timeline):
        ids, headers = [], {"Authorization": f"Bearer {person.token}"}
        while True:
            params = {"limit": 40, **({"max_id": ids[-1]} if ids else {})}
            response = await self.http.get(f"timelines/{timeline}", params=params, headers=headers)
            if not (page := response.raise_for_status().json()):
                return ids
            ids += [post["id"] for post in page]
