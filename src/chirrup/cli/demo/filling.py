"""Plays the made-up network's past into an empty server."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from chirrup.actions import lists, marks, site
from chirrup.actions.accounts import create_account
from chirrup.actions.announcements import announce, react
from chirrup.actions.attachments import set_profile_pictures
from chirrup.actions.follows import follow
from chirrup.actions.notifications import save_markers
from chirrup.actions.polls import vote
from chirrup.actions.profiles import update_profile
from chirrup.actions.scheduling import schedule_post
from chirrup.cli.demo.script import LOGIN, Line, Person, Script, read_script
from chirrup.cli.demo.stage import BOOST, LIKE, Reaction, Stage
from chirrup.cli.demo.trouble import TROUBLE
from chirrup.cli.wiring import deployed
from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.model.drafts import Draft
from chirrup.model.ids import first_id_at
from chirrup.model.notifications import ID_SCALE
from chirrup.model.posts import Mark
from chirrup.model.settings import Settings

_FOUNDED = 30 * clock.DAY  # ago
_LISTS = {"Out of doors": "outdoors", "Around town": "town"}  # each holds a circle
_NEW_FOLLOWERS = {"noor": 4, "yuna": 2.5, "wren": 2.4}  # of the visitor, so many hours ago
_ASKER = "bram"

Step = Callable[[], Awaitable[object]]


async def fill(settings: Settings, password: str) -> None:
    with _clock_set_back() as go_back:
        go_back(_FOUNDED)
        async with deployed(settings) as deployment:
            play = _Play(Stage(deployment.core, {}), read_script())
            await play.introduce(password)
            drained = _FOUNDED
            for ago, step in sorted(play.steps(), key=lambda timed: -timed[0]):
                if drained - ago > ago / 8:  # notifications bear the time at which they are made
                    await deployment.worker.drain()
                    drained = ago
                go_back(ago)
                await step()
            await deployment.worker.drain()
            go_back(0)
            await deployment.worker.run_jobs()
            await deployment.worker.drain()


@contextmanager
def _clock_set_back() -> Iterator[Callable[[int], None]]:
    """Ids carry their time, so the past is played oldest first, with this process's clock."""
    real = clock.now

    def go_back(milliseconds: int) -> None:
        clock.now = lambda: real() - milliseconds

    try:
        yield go_back
    finally:
        clock.now = real


def _hours(count: float) -> int:
    return int(count * clock.HOUR)


class _Play:
    def __init__(self, stage: Stage, script: Script) -> None:
        self._stage, self._core, self._script = stage, stage.core, script
        self._chance = random.Random(1)
        self._ids: dict[str, int] = {}

    async def introduce(self, password: str) -> None:
        core, script = self._core, self._script
        for person in script.accounts:
            is_visitor = person.name == LOGIN
            self._ids[person.name] = await create_account(
                core,
                person.name,
                password=password if is_visitor else None,
                role=Role.ADMIN if is_visitor else Role.MEMBER,
            )
        await asyncio.gather(*map(self._dress, script.accounts))
        pairs = [(a, b) for a in script.accounts for b in script.accounts if self._follows(a, b)]
        await asyncio.gather(*(self._follow(a.name, b.name) for a, b in pairs))
        for title, circle in _LISTS.items():
            members = [b.name for a, b in pairs if a.name == LOGIN and b.circle == circle]
            await self._make_list(title, members)
        for text, hint in script.rules:
            await site.add_rule(core, text, hint)
        for kind, text in script.documents.items():
            await site.publish_document(core, kind, text)

    def steps(self) -> Iterator[tuple[int, Step]]:
        """Each with how long ago it happens."""
        for number, line in enumerate(self._script.posts):
            line.key = line.key or str(number)
            ago = _hours(line.hours)
            yield ago, partial(self._stage.post, line)
            for name, reaction in self._reactions(line):
                delay = self._chance.randrange(clock.MINUTE, min(ago, 6 * clock.HOUR))
                yield ago - delay, partial(self._react, name, line.key, reaction)
        for name, hours in _NEW_FOLLOWERS.items():
            yield _hours(hours), partial(self._follow, name, LOGIN)
        for happening, hours in TROUBLE.items():
            yield _hours(hours), partial(happening, self._stage)
        yield _hours(2.3), self._catch_up
        yield _hours(0.1), self._schedule
        yield _hours(20), self._announce
        yield _hours(0.8), self._ask_to_follow

    async def _dress(self, person: Person) -> None:
        id = self._ids[person.name]
        profile = {key: getattr(person, key) for key in ("display_name", "note", "fields", "bot")}
        await update_profile(self._core, id, profile | {"default_language": person.language})
        avatar = await self._stage.upload(person.name, person.avatar, "avatar")
        header = await self._stage.upload(person.name, person.header, "header")
        await set_profile_pictures(self._core, id, {"avatar": avatar, "header": header})

    def _follows(self, person: Person, other: Person) -> bool:
        if person is other or person.bot:
            return False
        if person.name == LOGIN:
            return not other.is_stranger
        if other.name == LOGIN and person.name in (*_NEW_FOLLOWERS, _ASKER):
            return False
        return person.circle == other.circle or self._chance.random() < 0.45

    async def _follow(self, name: str, other: str) -> None:
        await follow(self._core, self._ids[name], self._ids[other])

    async def _make_list(self, title: str, names: list[str]) -> None:
        core, owner = self._core, self._ids[LOGIN]
        made = await lists.create_list(core, owner, title, "list", is_exclusive=False)
        await lists.add_members(core, owner, made.id, [self._ids[name] for name in names])

    async def _announce(self) -> None:
        id = await announce(self._core, self._script.announcement)
        for name in self._script.crowd[:9]:
            await react(self._core, self._ids[name], id, self._chance.choice("🎉🎉☕🥐"))

    async def _catch_up(self) -> None:
        newest = first_id_at(clock.now()) // ID_SCALE
        await save_markers(self._core, self._ids[LOGIN], {"notifications": newest})

    async def _schedule(self) -> None:
        draft = Draft(text="One month here today. I now catch the right ferry more often than not.")
        viewer = await self._stage.viewer(LOGIN)
        await schedule_post(self._core, viewer, draft, clock.now() + 23 * clock.DAY)

    async def _ask_to_follow(self) -> None:
        await update_profile(self._core, self._ids[LOGIN], {"locked": True})
        await self._follow(_ASKER, LOGIN)

    def _reactions(self, line: Line) -> Iterator[tuple[str, Reaction]]:
        chance = self._chance
        if line.pinned:
            yield line.by, partial(marks.mark_post, mark=Mark.PIN)
        if line.is_bookmarked:
            yield LOGIN, partial(marks.mark_post, mark=Mark.BOOKMARK)
        if line.visibility in ("private", "direct"):
            return
        if line.by != LOGIN and line.reach > 2 and line.hours > 3:
            yield LOGIN, LIKE
        for name in self._script.crowd:
            if name == line.by:
                continue
            if chance.random() < 0.2 * line.reach:
                yield name, LIKE
            if chance.random() < 0.06 * (line.reach - 1):
                yield name, BOOST
            if line.poll:
                yield name, partial(vote, options=[chance.randrange(len(line.poll))])

    async def _react(self, name: str, key: str, reaction: Reaction) -> None:
        await self._stage.react(name, self._stage.post_ids[key], reaction)
