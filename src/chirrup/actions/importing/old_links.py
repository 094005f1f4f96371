"""Joins imported posts to what they answer, quote or boost, where that is on this server."""

from chirrup.actions.importing.arrival import Arrival
from chirrup.actions.importing.backfilling import Backfill
from chirrup.archives.records import OldPost
from chirrup.model.policy import can_boost
from chirrup.model.posts import Audience, Post, Visibility
from chirrup.reads.addresses import posts_at, scene_of
from chirrup.store import posts

_PRIVATE, _DIRECT = Visibility.PRIVATE, Visibility.DIRECT


async def linked(
    arrival: Arrival, batch: dict[int, OldPost], made: dict[int, Backfill]
) -> list[Backfill]:
    """Those that can stand. Both are by number, with each post after those that it refers to."""
    history, ids, numbers = arrival.history, arrival.post_ids, list(made)
    parent_ids = ids[history.parents[numbers]].tolist()
    other_ids = ids[history.others[numbers]].tolist()
    earlier = {*parent_ids, *other_ids} - {0, *ids[numbers].tolist()}
    own = {post.id: post for post in await posts.by_ids(arrival.core.db, list(earlier))}
    boostable = await _boostable(arrival, [old.boost_of for old in batch.values() if old.boost_of])
    kept = []
    for number, parent_id, other_id in zip(numbers, parent_ids, other_ids, strict=True):
        old, post = batch[number], made[number].post
        other = own.get(other_id) or boostable.get(old.boost_of)
        if other and not other.boost_of_id and other.visibility < _DIRECT:
            _refer(post, other, is_boost=bool(old.boost_of))
        if (parent := own.get(parent_id)) and not parent.boost_of_id:
            post.reply_to_id, post.reply_to_account_id = parent.id, parent.account_id
            post.thread_id = parent.thread_id or parent.id
        if old.boost_of and not post.boost_of_id:
            arrival.summary.skip("boosts", "whose post is not on this server")
        elif old.boost_of and post.visibility == _DIRECT:
            arrival.summary.skip("boosts", "that nobody could see")
        elif post.text or post.media_ids or post.poll or post.boost_of_id or post.quote_of_id:
            own[post.id] = post
            kept.append(made[number])
        else:
            arrival.summary.skip("posts", "with no text and no usable media", old.name)
    return kept


def _refer(post: Post, other: Post, *, is_boost: bool) -> None:
    if is_boost:
        post.boost_of_id = other.id
    else:
        post.quote_of_id, post.quote_of_account_id = other.id, other.account_id
    if other.visibility == _PRIVATE:
        post.visibility, post.quote_policy = max(post.visibility, _PRIVATE), Audience.NOBODY


async def _boostable(arrival: Arrival, addresses: list[str]) -> dict[str, Post]:
    if not addresses:
        return {}
    scene = await scene_of(arrival.core, arrival.account_id)
    found = await posts_at(scene, addresses)
    return {address: post for address, post in found.items() if can_boost(scene.viewer, post)}
