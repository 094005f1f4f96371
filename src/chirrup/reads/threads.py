"""A post's context: what it answers, and what answers it."""

from collections import defaultdict

from chirrup.model.feed_rules import is_welcome
from chirrup.model.posts import PostView
from chirrup.reads.scene import Scene
from chirrup.store import threads as store

MAX_ANCESTORS = 200
MAX_DESCENDANTS = 500


async def thread_around(scene: Scene, post: PostView) -> tuple[list[PostView], list[PostView]]:
    """Ancestors from the top down, then descendants in reading order."""
    scene.sought = post.account_id
    above = await store.ancestors(scene.core.db, post.id, MAX_ANCESTORS) if post.reply_to_id else []
    ancestors = await scene.visible(above[::-1], is_welcome) if above else []
    return ancestors, await _descendants(scene, post.id)


async def _descendants(scene: Scene, post_id: int) -> list[PostView]:
    """Looks further if most are deleted or hidden, so that those cannot crowd out the others."""
    for times in (1, 2, 4, 8):
        limit = times * MAX_DESCENDANTS
        edges = await store.descendants(scene.core.db, post_id, limit)
        shown = await scene.visible([id for id, _ in edges], is_welcome)
        if len(edges) < limit or 2 * len(shown) >= MAX_DESCENDANTS:
            break
    kept = {post.id: post for post in shown[:MAX_DESCENDANTS]}
    return [kept[id] for id in _depth_first(post_id, edges) if id in kept]


def _depth_first(root_id: int, edges: list[tuple[int, int]]) -> list[int]:
    children = defaultdict(list)
    for id, parent_id in sorted(edges, reverse=True):
        children[parent_id].append(id)
    ordered = []
    stack = children[root_id]
    while stack:
        ordered.append(id := stack.pop())
        stack += children.get(id, ())
    return ordered
