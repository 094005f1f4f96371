"""Acts as the made-up accounts, through the actions that the API calls."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from chirrup.actions import marks
from chirrup.actions.posts import create_post
from chirrup.actions.uploads import take
from chirrup.cli.demo.drawing import Drawing, draw
from chirrup.cli.demo.script import Line
from chirrup.core import Core
from chirrup.media.scratch import scratch_folder
from chirrup.model.drafts import Draft
from chirrup.model.errors import NotFound
from chirrup.model.media import Caption, Media, Purpose, Upload
from chirrup.model.polls import PollDraft
from chirrup.model.posts import VISIBILITY_NAMES, Mark, PostView, Visibility
from chirrup.model.viewer import Viewer
from chirrup.reads.scene import Scene
from chirrup.reads.viewers import VIEWERS
from chirrup.store import accounts

Reaction = Callable[[Core, Viewer, PostView], Awaitable[object]]
LIKE: Reaction = partial(marks.mark_post, mark=Mark.LIKE)
BOOST: Reaction = partial(marks.boost, visibility=Visibility.PUBLIC)

_PROFILE_SIZES = {"avatar": (400, 400), "header": (1500, 500)}


class Stage:
    def __init__(self, core: Core, post_ids: dict[str, int]) -> None:
        self.core = core
        self.post_ids = post_ids  # by key

    async def id_of(self, name: str) -> int:
        if found := await accounts.active_named(self.core.db, [name]):
            return found[0][0]
        raise NotFound

    async def viewer(self, name: str) -> Viewer:
        id = await self.id_of(name)
        return (await self.core.load(VIEWERS, (id,)))[id]

    async def post(self, line: Line) -> int:
        pictures = [await self.upload(line.by, each, "post") for each in line.pictures]
        draft = Draft(
            text=line.text,
            warning=line.warning,
            visibility=Visibility(VISIBILITY_NAMES.index(line.visibility)),
            language=line.language,
            poll=PollDraft(line.poll, line.poll_hours * 3600) if line.poll else None,
            reply_to_id=self._post_id(line.answers) if line.answers else None,
            quote_of_id=self._post_id(line.quotes) if line.quotes else None,
            media_ids=tuple(each.id for each in pictures),
        )
        id = await create_post(self.core, await self.viewer(line.by), draft)
        if line.key:
            self.post_ids[line.key] = id
        return id

    async def react(self, name: str, post_id: int, reaction: Reaction) -> None:
        viewer = await self.viewer(name)
        await reaction(self.core, viewer, await Scene(self.core, viewer).one(post_id))

    async def upload(self, name: str, drawing: Drawing, purpose: Purpose) -> Media:
        picture = await asyncio.to_thread(draw, drawing, _PROFILE_SIZES.get(purpose, drawing.size))
        async with scratch_folder(self.core.settings) as scratch:
            file = Upload(Path(scratch, "drawing"))
            file.path.write_bytes(picture)
            caption = Caption(drawing.alt)
            return await take(self.core, await self.id_of(name), file, purpose, caption)

    def _post_id(self, key: str) -> int:
        if key not in self.post_ids:
            raise NotFound
        return self.post_ids[key]
