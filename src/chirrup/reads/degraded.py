"""A home timeline that costs SQL little: the posts of the reader's closest accounts."""

import heapq
from collections import Counter

from chirrup.model.feed_rules import belongs_in_home
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.model.viewer import Authors
from chirrup.reads.feeds import read_feed
from chirrup.reads.scene import Scene
from chirrup.store.closeness import recently_engaged
from chirrup.timelines.planner import Feed

CLOSEST = 20


async def closest_timeline(scene: Scene, span: Span) -> Page[PostView]:
    viewer = scene.viewer
    closest = list(viewer.following)
    if len(closest) > CLOSEST:
        engaged = Counter(await recently_engaged(scene.core.db.replica, viewer.id))
        closest = heapq.nsmallest(CLOSEST, closest, key=lambda id: (-engaged[id], id))
    return await read_feed(scene, Feed((), Authors([viewer.id, *closest])), belongs_in_home, span)
