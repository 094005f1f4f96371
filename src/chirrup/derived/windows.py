"""Keeps caches and windows in step with the log. Every step here can be repeated."""

from collections.abc import Sequence

from chirrup import metrics
from chirrup.backends.caches import Delivery
from chirrup.core import Core
from chirrup.model.events.base import Entry, Reset
from chirrup.model.events.posts import Posted
from chirrup.model.paging import Span
from chirrup.model.posts import Visibility
from chirrup.model.relations import Tie
from chirrup.store import relations
from chirrup.timelines.streams import AUTHOR, INBOX, PUBLIC, PUBLIC_KEYS, TAG

_FOLLOWERS_PER_BATCH = 2000


async def apply_at_once(core: Core, entries: Sequence[Entry]) -> None:
    """What must hold by the next request: privacy, and reading one's own writes."""
    posts = []
    for entry in entries:
        for event in entry.events:
            if type(event) is Posted:
                posts.append(event)
            elif type(event) is Reset:
                await core.caches.clear()
                await core.activity.reset()
    await core.caches.expire([key for entry in entries for key in entry.stale])
    if posts:
        await core.caches.deliver([each for post in posts for each in _own_deliveries(post)])
        await core.activity.record(posts)


async def fan_out(core: Core, entries: Sequence[Entry]) -> None:
    """What may take a moment: followers' inboxes, then open streams."""
    events = [event for entry in entries for event in entry.events]
    for event in events:
        if type(event) is Posted and not event.pulled:
            await _push(core, event)
    if live := [event for event in events if event.is_live]:
        await core.live.publish(live)


def _own_deliveries(post: Posted) -> list[Delivery]:
    author = (post.account_id,)
    deliveries = [Delivery(AUTHOR.windows, author, post.post_id)]
    if not post.pulled:
        deliveries.append(Delivery(INBOX.windows, author, post.post_id))
    if post.listed:
        deliveries.append(Delivery(PUBLIC.windows, PUBLIC_KEYS, post.post_id))
    if post.tags and post.visibility == Visibility.PUBLIC:
        deliveries.append(Delivery(TAG.windows, post.tags, post.post_id))
    return deliveries


async def _push(core: Core, post: Posted) -> None:
    span = Span(_FOLLOWERS_PER_BATCH)
    while follows := await relations.incoming(core.db, post.account_id, Tie.FOLLOW, span):
        followers = [follower for _, follower in follows]
        await core.caches.deliver([Delivery(INBOX.windows, followers, post.post_id)])
        metrics.DELIVERIES.inc(len(followers))
        if len(follows) < span.limit:
            break
        span = span.after(follows[-1][0], span.limit)
