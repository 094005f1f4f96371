"""Turns an event into messages, through the same policy and presenter as a page."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from functools import cache

from chirrup.core import Core
from chirrup.model.events.posts import Deleted
from chirrup.model.notifications import Choice
from chirrup.model.paging import Span
from chirrup.model.policy import can_view
from chirrup.model.posts import PostView, Visibility
from chirrup.model.viewer import ANONYMOUS, Viewer
from chirrup.reads.conversations import conversation_with, each_conversation_json
from chirrup.reads.feeds import in_feed
from chirrup.reads.live.channels import DIRECT, NOTIFICATIONS, USER
from chirrup.reads.live.directory import Directory, sources_of
from chirrup.reads.live.stream import Ending, Message, Subscription
from chirrup.reads.notifications.listing import notification_json, read_notifications
from chirrup.reads.oauth import BEARERS
from chirrup.reads.posts import POSTS
from chirrup.reads.presenter import status_json, untouched_status_json
from chirrup.reads.scene import Scene
from chirrup.reads.viewers import VIEWERS
from chirrup.store import live as store

_READERS_PER_TURN = 256  # requests are answered, and messages sent, between turns

_Readers = list[tuple[Subscription, Viewer]]


class _SharedScene(Scene):
    """Serves one reader after another, and loads each post once for them all."""

    __slots__ = ("_asked",)

    def __init__(self, core: Core) -> None:
        super().__init__(core, ANONYMOUS)
        self._asked: set[int] = set()

    async def _load(self, ids: Sequence[int]) -> None:
        if not self._asked.issuperset(ids):
            self._asked.update(ids)
            await super()._load(ids)


async def send_post(core: Core, directory: Directory, post: PostView, *, is_edit: bool) -> None:
    event = "status.update" if is_edit else "update"
    addressed = _addressed(directory, post) if is_edit else set()
    message = cache(Message)
    ids = [post.id]
    async for readers in _in_turns(core, [*directory.reading(sources_of(post)) | addressed]):
        scene = _SharedScene(core)
        await scene.visible(ids)
        touched = await store.touched(core.db, [each.id for _, each in readers], list(scene.posts))
        for subscription, viewer in readers:
            scene.viewer, timeline = viewer, subscription.timeline
            shown = await in_feed(scene, *timeline, ids) if timeline else []
            if not shown and subscription in addressed and post.account_id not in viewer.avoiding:
                shown = await scene.visible(ids)
            if shown:
                if viewer.id in touched:
                    status = await status_json(scene, shown[0])
                else:
                    status = untouched_status_json(scene, shown[0])
                subscription.stream.put(message(subscription.channel, event, status))


async def send_withholding(core: Core, directory: Directory, was: Deleted) -> None:
    """To everyone it is a deletion, but the author of a held post sees it change."""
    post = await core.load_one(POSTS, was.post_id)
    await send_deletion(core, directory, was, sparing=was.account_id if post else None)
    if post and post.is_withheld:
        await send_post(core, directory, post, is_edit=True)


async def send_deletion(
    core: Core, directory: Directory, event: Deleted, sparing: int | None = None
) -> None:
    # The post is gone, so policy is asked about what the event remembers of it.
    post = PostView(
        event.post_id,
        event.account_id,
        event.visibility,
        boost_of_id=event.boost_of_id,
        media_ids=event.media_ids,
        mentioned=event.mentioned,
        tags=event.tags,
    )
    addressed = _addressed(directory, post)
    audience = [*directory.reading(sources_of(post)) | addressed]
    if not audience:
        return
    original = await core.load_one(POSTS, post.boost_of_id) if post.boost_of_id else None
    message, payload = cache(Message), b"%d" % post.id
    async for readers in _in_turns(core, audience):
        for subscription, viewer in readers:
            timeline = subscription.timeline
            if (
                viewer.id != sparing
                and can_view(viewer, post)
                and (original is None or can_view(viewer, original))
                and (
                    (timeline and timeline.rule(viewer, post, original))
                    or (subscription in addressed and post.account_id not in viewer.avoiding)
                )
            ):
                subscription.stream.put(message(subscription.channel, "delete", payload))


async def send_conversation(core: Core, directory: Directory, post: PostView) -> None:
    audience = directory.of_accounts({post.account_id, *post.mentioned}, DIRECT)
    async for readers in _in_turns(core, audience):
        for subscription, viewer in readers:
            scene = Scene(core, viewer)
            for json in await each_conversation_json(
                scene, await conversation_with(scene, post.id)
            ):
                subscription.stream.put(Message(subscription.channel, "conversation", json))


async def send_notifications(
    core: Core, directory: Directory, ids_by_account: dict[int, set[int]]
) -> None:
    async for readers in _in_turns(core, hearing_notifications(directory, ids_by_account)):
        for subscription, viewer in readers:
            scene, ids = Scene(core, viewer), ids_by_account[viewer.id]
            span = Span(len(ids), min(ids) - 1, max(ids) + 1)
            for each in reversed((await read_notifications(scene, Choice(), span)).items):
                json = await notification_json(scene, each)
                subscription.stream.put(Message(subscription.channel, "notification", json))


def hearing_notifications(directory: Directory, account_ids: Collection[int]) -> list[Subscription]:
    subscriptions = directory.of_accounts(account_ids, USER, NOTIFICATIONS)
    return [each for each in subscriptions if "read:notifications" in each.stream.bearer.scopes]


def _addressed(directory: Directory, post: PostView) -> set[Subscription]:
    """Those who have the post through a mention or a conversation, not through a timeline."""
    found = directory.of_accounts(post.mentioned, USER)
    if post.visibility == Visibility.DIRECT:
        found += directory.of_accounts((post.account_id, *post.mentioned), DIRECT)
    return set(found)


async def _in_turns(core: Core, audience: list[Subscription]) -> AsyncIterator[_Readers]:
    """Each with its viewer as of now. Like a request, a stream must still have a good token."""
    for start in range(0, len(audience), _READERS_PER_TURN):
        if start:
            await asyncio.sleep(0)
        turn = audience[start : start + _READERS_PER_TURN]
        bearers = await core.load(BEARERS, {each.stream.bearer.digest for each in turn})
        viewers = await core.load(VIEWERS, {each.stream.account_id for each in turn})
        readers = []
        for subscription in turn:
            stream = subscription.stream
            viewer = viewers.get(stream.account_id)
            if viewer is None or viewer.standing or stream.bearer.digest not in bearers:
                stream.end(Ending.REVOKED)
            elif not stream.ending:
                readers.append((subscription, viewer))
        yield readers
