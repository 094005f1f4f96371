"""When a new account reaches out too much, too fast."""

from bisect import bisect_left
from collections.abc import Iterable, Set

from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.moderation.cases import Finding
from chirrup.model.posts import Post, Visibility

SPAN = 10 * clock.MINUTE
MENTIONS, LINKS = "mention_burst", "link_burst"
FEWEST_POSTS = 5  # one post that names many is a recommendation, or a reply in a large thread

_STRANGERS = 15
_LINK_POSTS = 10


def busiest_span(posts: list[Post]) -> list[Post]:
    """Of posts by rising id: the most that were made within `SPAN`."""
    ids = [post.id for post in posts]
    starts = [bisect_left(ids, id - first_id_at(SPAN)) for id in ids]
    last = max(reversed(range(len(ids))), key=lambda end: end - starts[end])
    return posts[starts[last] : last + 1]


def mention_burst(posts: Iterable[Post], acquaintances: Set[int]) -> Finding | None:
    """Of a direct message, only whom it went to counts."""
    strangers: set[int] = set()
    approaches = 0
    for post in posts:
        if new := {id for id, _ in post.mentions} - acquaintances - strangers - {post.account_id}:
            strangers |= new
            approaches += 1
    if approaches < FEWEST_POSTS or len(strangers) < _STRANGERS:
        return None
    reason = f"A new account mentioned {len(strangers)} people who do not follow it, in 10 minutes"
    return Finding(MENTIONS, reason, 0.6)


def link_burst(posts: Iterable[Post]) -> Finding | None:
    """A thread of one's own, with its sources, is one piece of writing."""
    count = sum(
        "://" in post.text
        and post.chosen_visibility != Visibility.DIRECT
        and post.reply_to_account_id != post.account_id
        for post in posts
    )
    if count < _LINK_POSTS:
        return None
    return Finding(LINKS, f"A new account made {count} posts with links in 10 minutes", 0.5)
