"""Reads the server's own history from SQL."""

from collections.abc import Sequence

from chirrup.backends.database import Reader
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.model.posts import Visibility
from chirrup.ranking.feature_store import facts_of
from chirrup.ranking.rows import Facts
from chirrup.ranking.training.replay import BOOST, LIKE, REPLY, Engagement, History
from chirrup.store import features as store

MOST_POSTS = 300_000
MOST_ENGAGEMENTS = 1_000_000
_BATCH = 2000


async def read_history(db: Reader, days: int) -> History:
    """The newest posts, with all that was done to them."""
    posts: list[Facts] = []
    engagements: list[Engagement] = []
    below, above = MAX_ID, first_id_at(clock.now() - days * clock.DAY)
    while len(posts) < MOST_POSTS and len(engagements) < MOST_ENGAGEMENTS:
        if not (rows := await store.posts_below(db, below, above, _BATCH)):
            break
        below = rows[-1][0]
        for row in rows:
            post, is_open, parent_id = facts_of(row), row[-2] < Visibility.PRIVATE, row[-1]
            posts.append(post)
            if post.subject != post.id:
                engagements.append(
                    Engagement(post.id, post.author, post.subject, BOOST, True, is_open)
                )
            elif parent_id:
                engagements.append(
                    Engagement(post.id, post.author, parent_id, REPLY, is_open, is_open)
                )
        likes = await store.likes_of(db, [row[0] for row in rows], MOST_ENGAGEMENTS)
        engagements += [
            Engagement(id, account_id, post_id, LIKE) for id, account_id, post_id in likes
        ]
    known = {post.id for post in posts}
    return History(posts[::-1], sorted(each for each in engagements if each.post_id in known))


async def with_follows(db: Reader, history: History, stops: Sequence[int]) -> History:
    """Of the readers at these stops.

    Today's follows choose the posts to compare, as an import dates every follow to its own day.
    Whether a follow was mutual is a feature, and goes by the dates.
    """
    following, mutual_since = {}, {}
    for reader in {history.engagements[place].account_id for place in stops}:
        follows = await store.follows(db, reader)
        following[reader] = [other for other, _, _ in follows]
        mutual_since[reader] = {other: max(id, back) for other, id, back in follows if back}
    return history._replace(following=following, mutual_since=mutual_since)
