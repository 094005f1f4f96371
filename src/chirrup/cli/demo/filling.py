"""Plays the made-up network into an empty server, through the actions that the API calls."""

import random
import tomllib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import resources
from pathlib import Path

import msgspec

from chirrup.actions import marks
from chirrup.actions.accounts import create_account
from chirrup.actions.attachments import set_profile_pictures
from chirrup.actions.follows import follow
from chirrup.actions.polls import vote
from chirrup.actions.posts import create_post
from chirrup.actions.profiles import update_profile
from chirrup.actions.uploads import take
from chirrup.cli.demo.drawing import PICTURES, draw
from chirrup.cli.wiring import deployed
from chirrup.core import Core
from chirrup.media.scratch import scratch_folder
from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.model.drafts import Draft
from chirrup.model.media import Caption, Media, Purpose, Upload
from chirrup.model.polls import PollDraft
from chirrup.model.posts import VISIBILITY_NAMES, Mark, PostView, Visibility, VisibilityName
from chirrup.model.settings import Settings
from chirrup.model.viewer import Viewer
from chirrup.reads.scene import Scene
from chirrup.reads.viewers import VIEWERS

LOGIN = "demo"
_FOUNDED = 30 * clock.DAY  # ago

Step = Callable[[], Awaitable[None]]
Reaction = Callable[[Core, Viewer, PostView], Awaitable[object]]


class _Person(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    display_name: str
    circle: str
    note: str
    language: str = "en"
    fields: tuple[tuple[str, str], ...] = ()
    bot: bool = False
    avatar: str | None = None
    header: str | None = None


class _Post(msgspec.Struct, forbid_unknown_fields=True):
    by: str
    hours: float
    text: str
    key: str = ""
    answers: str | None = None
    quotes: str | None = None
    warning: str = ""
    language: str | None = None
    visibility: VisibilityName = "public"
    pinned: bool = False
    reach: int = 1
    poll: tuple[str, ...] = ()
    poll_hours: int = 0
    picture: str | None = None


class _Script(msgspec.Struct, forbid_unknown_fields=True):
    accounts: list[_Person]
    posts: list[_Post]


async def fill(settings: Settings, password: str) -> None:
    text = resources.files(__package__).joinpath("network.toml").read_text(encoding="utf-8")
    script = msgspec.convert(tomllib.loads(text), _Script)
    with _clock_set_back() as go_back:
        go_back(_FOUNDED)
        async with deployed(settings) as deployment:
            play = _Play(deployment.core, script)
            await play.introduce(password)
            for ago, step in sorted(play.steps(), key=lambda timed: -timed[0]):
                await deployment.worker.drain()
                go_back(ago)
                await step()
            go_back(0)
            await deployment.worker.drain()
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


class _Play:
    def __init__(self, core: Core, script: _Script) -> None:
        self._core, self._script = core, script
        self._chance = random.Random(1)
        self._people = [person for person in script.accounts if not person.bot]
        self._account_ids: dict[str, int] = {}
        self._post_ids: dict[str, int] = {}

    async def introduce(self, password: str) -> None:
        core, ids = self._core, self._account_ids
        for person in self._script.accounts:
            is_visitor = person.name == LOGIN
            ids[person.name] = await create_account(
                core,
                person.name,
                password=password if is_visitor else None,
                role=Role.ADMIN if is_visitor else Role.MEMBER,
            )
            profile = {
                key: getattr(person, key) for key in ("display_name", "note", "fields", "bot")
            }
            await update_profile(
                core, ids[person.name], profile | {"default_language": person.language}
            )
            for purpose in "avatar", "header":
                if picture := getattr(person, purpose):
                    media = await self._upload(person.name, picture, purpose)
                    await set_profile_pictures(core, ids[person.name], {purpose: media})
        for person in self._people:
            for other in self._script.accounts:
                is_close = person.name == LOGIN or person.circle == other.circle
                if other is not person and (is_close or self._chance.random() < 0.45):
                    await follow(core, ids[person.name], ids[other.name])

    def steps(self) -> Iterator[tuple[int, Step]]:
        """Each with how long ago it happens."""
        for number, post in enumerate(self._script.posts):
            post.key = post.key or str(number)
            ago = int(post.hours * clock.HOUR)
            yield ago, partial(self._post, post)
            for name, reaction in self._reactions(post):
                delay = self._chance.randrange(clock.MINUTE, min(ago, 6 * clock.HOUR))
                yield ago - delay, partial(self._react, name, post.key, reaction)

    def _reactions(self, post: _Post) -> Iterator[tuple[str, Reaction]]:
        chance = self._chance
        if post.pinned:
            yield post.by, partial(marks.mark_post, mark=Mark.PIN)
        for person in self._people:
            if person.name in (post.by, LOGIN) or post.visibility in ("private", "direct"):
                continue
            if chance.random() < 0.22 * post.reach:
                yield person.name, partial(marks.mark_post, mark=Mark.LIKE)
            if chance.random() < 0.07 * (post.reach - 1):
                yield person.name, partial(marks.boost, visibility=Visibility.PUBLIC)
            if post.poll:
                yield person.name, partial(vote, options=[chance.randrange(len(post.poll))])

    async def _post(self, post: _Post) -> None:
        draft = Draft(
            text=post.text,
            warning=post.warning,
            visibility=Visibility(VISIBILITY_NAMES.index(post.visibility)),
            language=post.language,
            poll=PollDraft(post.poll, post.poll_hours * 3600) if post.poll else None,
            reply_to_id=self._post_ids[post.answers] if post.answers else None,
            quote_of_id=self._post_ids[post.quotes] if post.quotes else None,
        )
        if post.picture:
            draft.media_ids = ((await self._upload(post.by, post.picture, "post")).id,)
        self._post_ids[post.key] = await create_post(self._core, await self._viewer(post.by), draft)

    async def _upload(self, name: str, picture: str, purpose: Purpose) -> Media:
        async with scratch_folder(self._core.settings) as scratch:
            file = Upload(Path(scratch, "drawing"))
            file.path.write_bytes(draw(picture))
            caption = Caption(PICTURES[picture][1])
            return await take(self._core, self._account_ids[name], file, purpose, caption)

    async def _react(self, name: str, key: str, reaction: Reaction) -> None:
        viewer = await self._viewer(name)
        await reaction(self._core, viewer, await Scene(self._core, viewer).one(self._post_ids[key]))

    async def _viewer(self, name: str) -> Viewer:
        id = self._account_ids[name]
        return (await self._core.load(VIEWERS, (id,)))[id]
