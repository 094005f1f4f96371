"""Reads one page of any chronological feed."""

from collections import defaultdict
from collections.abc import Awaitable
from functools import partial

from chirrup.model.feed_rules import REPEAT_SPAN, FeedRule, is_repeat
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.reads.paging import fill_gapless_page
from chirrup.reads.scene import Scene
from chirrup.store import marks
from chirrup.timelines.planner import Feed, next_ids


def read_feed(scene: Scene, feed: Feed, rule: FeedRule, span: Span) -> Awaitable[Page[PostView]]:
    async def select(ids: list[int]) -> tuple[list[PostView], list[int]]:
        posts = await in_feed(scene, feed, rule, ids)
        return posts, [post.id for post in posts]

    return fill_gapless_page(scene.core, span, partial(next_ids, scene.core, feed), int, select)


async def in_feed(scene: Scene, feed: Feed, rule: FeedRule, ids: list[int]) -> list[PostView]:
    """Those of the posts that the feed shows. Live updates ask this too."""
    posts = await scene.visible(ids, rule)
    if feed.authors is None:
        return posts
    boosts = [(post.id, post.boost_of_id) for post in posts if post.boost_of_id]
    if not boosts:
        return posts
    showings = await _showings(scene, feed.authors.ids.tolist(), rule, boosts)
    return [
        post
        for post in posts
        if not (post.boost_of_id and is_repeat(post.id, showings[post.boost_of_id]))
    ]


async def _showings(
    scene: Scene, author_ids: list[int], rule: FeedRule, boosts: list[tuple[int, int]]
) -> dict[int, list[int]]:
    """For each post boosted, the ids under which it belongs in the feed, around these boosts."""
    viewer = scene.viewer
    newest = {}
    for boost_id, original_id in sorted(boosts):
        newest[original_id] = boost_id
    candidates = [(id, id) for id in newest]
    viral = []
    for id in newest:
        carried = scene.posts[id].boosts
        if carried is None:
            viral.append(id)
        else:
            candidates += [
                (id, boost_id)
                for boost_id, booster in carried
                if booster in viewer.following or booster == viewer.id
            ]
    if viral:
        candidates += await marks.boosts_among(scene.core.db, viral, author_ids)
    too_old = min(boosts)[0] - REPEAT_SPAN
    earlier = sorted(id for original_id, id in candidates if too_old < id < newest[original_id])
    showings = defaultdict(list)
    for post in await scene.visible(earlier, rule) if earlier else ():
        showings[post.boost_of_id or post.id].append(post.id)
    return showings
