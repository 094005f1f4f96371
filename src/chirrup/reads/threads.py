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
    db = scene.core.db
    above = await store.ancestors(db, post.id, MAX_ANCESTORS) if post.reply_to_id else []
    below = _depth_first(post.id, await store.descendants(db, post.id, MAX_DESCENDANTS))
    shown = await scene.visible([*reversed(above), *below], is_welcome)
    ancestor_ids = set(above)
    return (
        [post for post in shown if post.id in ancestor_ids],
        [post for post in shown if post.id not in ancestor_ids],
    )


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
