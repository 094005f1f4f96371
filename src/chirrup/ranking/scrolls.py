"""Keeps frozen scrolls: the newest in memory, and all in SQL a moment later, in batches."""

import asyncio
import logging
from contextlib import suppress
from random import randrange

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.ranking import FeedName, Scroll
from chirrup.store import ranking as store

PER_READER = 8
_IN_MEMORY = 2000  # in each of two generations, at 2 KB each
_REST_SECONDS = 0.04  # between writes, so that a busy server's batches are large
_WAITS = (0.02, 0.1, 0.2, 0.4)  # for one that another process has yet to write
_YOUNG = 3 * clock.SECOND

log = logging.getLogger(__name__)


class Scrolls:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._young: dict[tuple[int, int], Scroll] = {}
        self._old: dict[tuple[int, int], Scroll] = {}
        self._unsaved: list[Scroll] = []
        self._saving: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        self._last_began = 0

    def freeze(
        self, account_id: int, feed: FeedName, app_id: int, ceiling: int, ranked: bytes
    ) -> Scroll:
        # Random digits keep two processes from naming two of a reader's scrolls alike.
        self._last_began = max(self._last_began + 1, clock.now() * 1000 + randrange(900))
        scroll = Scroll(account_id, self._last_began, feed, app_id, ceiling, ranked)
        self._keep(scroll)
        return scroll

    def save_page(self, scroll: Scroll, asked_after: int, last_shown: int) -> None:
        scroll.asked_after, scroll.last_shown = asked_after, last_shown
        if len(self._unsaved) < 2 * _IN_MEMORY:  # or else SQL is stuck
            self._unsaved.append(scroll)
        if self._saving is None:
            self._saving = asyncio.create_task(self._save())

    async def named(self, account_id: int, began: int) -> Scroll | None:
        key = account_id, began
        if scroll := self._young.get(key) or self._old.get(key):
            return scroll
        waits = _WAITS if abs(clock.now() - began // 1000) < _YOUNG else ()
        for seconds in (0, *waits):
            await asyncio.sleep(seconds)
            if scroll := await store.scroll(self._core.db, account_id, began):
                self._keep(scroll)
                return scroll
        return None

    async def latest(
        self, account_id: int, feed: FeedName, app_id: int, after: int
    ) -> Scroll | None:
        """The app's newest scroll whose page ended at that post, or else its newest of all.

        Another process may have served it this instant, so that is given time to write it.
        """
        await asyncio.sleep(2 * _REST_SECONDS)
        unsaved = [
            each
            for each in self._unsaved
            if each.account_id == account_id and each.feed == feed and each.app_id == app_id
        ]
        stored = await store.scrolls_of(self._core.db, account_id, feed, app_id)
        return max(
            {each.began: each for each in (*stored, *unsaved)}.values(),
            key=lambda each: (
                after > 0 and after in (each.asked_after, each.last_shown),
                each.began,
            ),
            default=None,
        )

    async def close(self) -> None:
        self._closing.set()
        if self._saving:
            await self._saving

    def _keep(self, scroll: Scroll) -> None:
        if len(self._young) >= _IN_MEMORY:
            self._old, self._young = self._young, {}
        self._young[scroll.account_id, scroll.began] = scroll

    async def _save(self) -> None:
        while batch := self._unsaved[:]:
            try:
                await self._core.write(0, lambda tx: store.add_scrolls(tx, batch, PER_READER))
            except Exception as error:
                log.warning("%d scrolls were not saved for other processes: %s", len(batch), error)
            del self._unsaved[: len(batch)]
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _REST_SECONDS)
        self._saving = None
