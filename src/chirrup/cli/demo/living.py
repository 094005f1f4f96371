"""Keeps the made-up accounts posting, liking and answering while the demo is served."""

import asyncio
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import msgspec

from chirrup.actions.polls import vote
from chirrup.cli.demo.script import LOGIN, Line, read_script
from chirrup.cli.demo.stage import BOOST, LIKE, Stage
from chirrup.cli.wiring import deployed
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Refusal
from chirrup.model.ids import first_id_at
from chirrup.model.paging import Span
from chirrup.model.posts import PostView, Visibility
from chirrup.model.settings import Settings
from chirrup.reads.scene import Scene
from chirrup.reads.timelines import home_feed
from chirrup.timelines.planner import next_ids

PROGRESS_FILE = "demo-progress.json"

_BEAT_SECONDS = 4
_FIRST_PAUSE = 4  # beats before the first new post. Each pause is one longer, so the script lasts
_RECENT = 10  # posts that still draw likes


class _Progress(msgspec.Struct):
    """Kept between runs, so that nothing is said twice."""

    later: int = 0
    replies: int = 0
    post_ids: dict[str, int] = {}


@contextmanager
def living(settings: Settings) -> Iterator[None]:
    """They write as any command does, and the server learns of it from the log."""
    ended = threading.Event()

    async def live() -> None:
        async with deployed(settings) as deployment:
            town = Town(deployment.core)
            while not await asyncio.to_thread(ended.wait, _BEAT_SECONDS):
                await town.beat()

    thread = threading.Thread(target=lambda: asyncio.run(live()), name="demo")
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


class Town:
    def __init__(self, core: Core) -> None:
        self._core, self._script, self._chance = core, read_script(), random.Random()
        self._file = core.settings.data / PROGRESS_FILE
        self._progress = _Progress()
        if self._file.exists():
            self._progress = msgspec.json.decode(self._file.read_bytes(), type=_Progress)
        self._stage = Stage(core, self._progress.post_ids)
        self._pause = self._beats_left = _FIRST_PAUSE
        self._unanswered = first_id_at(clock.now())  # the lowest id that may need an answer

    async def beat(self) -> None:
        await self._core.freshness.before_read()
        for step in self._go_on, self._respond:
            # The visitor may have blocked or suspended anyone, or deleted anything.
            with suppress(Refusal):
                await step()

    async def _go_on(self) -> None:
        self._beats_left -= 1
        if self._beats_left > 0 or self._progress.later >= len(self._script.later):
            return
        self._pause = self._beats_left = self._pause + 1
        self._progress.later += 1
        await self._say(self._script.later[self._progress.later - 1])

    async def _respond(self) -> None:
        visitor = await self._stage.viewer(LOGIN)
        ids = await next_ids(self._core, home_feed(visitor), Span(_RECENT))
        recent = [
            post
            for post in await Scene(self._core, visitor).visible(ids)
            if post.visibility <= Visibility.UNLISTED and not post.boost_of_id
        ]
        for post in recent:
            if post.account_id == visitor.id and post.id >= self._unanswered:
                self._unanswered = post.id + 1
                await self._welcome(post)
        if recent:
            await self._react(self._chance.choice(recent[: self._chance.randint(1, _RECENT)]))

    async def _welcome(self, post: PostView) -> None:
        await self._react(post)
        if post.reply_to_id or self._progress.replies >= len(self._script.replies):
            return
        line = self._script.replies[self._progress.replies]
        self._progress.replies += 1
        self._stage.post_ids[LOGIN] = post.id
        await self._say(Line(line.by, f"@{LOGIN} {line.text}", answers=LOGIN))

    async def _react(self, post: PostView) -> None:
        name = self._chance.choice(self._script.crowd)
        if await self._stage.id_of(name) == post.account_id:
            return
        reaction = BOOST if self._chance.random() < 0.05 else LIKE
        if post.poll:
            reaction = partial(vote, options=[self._chance.randrange(len(post.poll.options))])
        await self._stage.react(name, post.id, reaction)

    async def _say(self, line: Line) -> None:
        try:
            await self._stage.post(line)
        finally:
            fresh = self._file.with_suffix(".new")
            fresh.write_bytes(msgspec.json.encode(self._progress))
            fresh.replace(self._file)
