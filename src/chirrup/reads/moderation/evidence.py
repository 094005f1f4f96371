"""The one way past the policy: staff see a post, hidden or not, that a case or a report names."""

from collections.abc import Iterable
from typing import cast

import msgspec

from chirrup.core import Core
from chirrup.model.entities.statuses import Status
from chirrup.model.posts import PostView
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import of_any_standing
from chirrup.reads.posts import even_if_removed
from chirrup.reads.presenter import each_status_json
from chirrup.reads.scene import Scene


class Evidence:
    """What such a post answers or quotes is shown only if the reader could see it anyway."""

    def __init__(self, core: Core, viewer: Viewer) -> None:
        self.scene = Scene(core, viewer)
        self.posts: dict[int, PostView] = {}
        self.around: dict[int, PostView] = {}

    async def gather(self, ids: Iterable[int]) -> "Evidence":
        scene = self.scene
        self.posts = await even_if_removed(scene.core, list(set(ids)))
        posts = self.posts.values()
        linked = [id for post in posts for id in (post.reply_to_id, post.quote_of_id) if id]
        self.around = {post.id: post for post in await scene.visible(linked)}
        scene.posts |= self.posts
        scene.accounts |= await of_any_standing(scene.core, {post.account_id for post in posts})
        return self

    async def statuses(self, *, with_context: bool = False) -> dict[int, Status]:
        posts = self.around | self.posts if with_context else self.posts
        written = await each_status_json(self.scene, list(posts.values()))
        return {id: cast(Status, msgspec.Raw(s)) for id, s in zip(posts, written, strict=True)}
