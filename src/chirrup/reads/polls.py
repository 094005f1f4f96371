"""A poll as one reader sees it."""

from chirrup.model import clock
from chirrup.model.entities import statuses as entities
from chirrup.model.errors import NotFound
from chirrup.model.polls import Poll, all_votes, options_in
from chirrup.model.posts import PostView
from chirrup.reads.scene import Scene
from chirrup.store import polls as store


async def poll_of(scene: Scene, post_id: int) -> entities.Poll:
    post = await scene.one(post_id)
    if post.poll is None:
        raise NotFound
    votes = await store.votes_of(scene.core.db, scene.viewer.id, [post.id])
    return poll_entity(post, post.poll, scene.viewer.id, votes.get(post.id, 0))


def poll_entity(post: PostView, poll: Poll, viewer_id: int, choices: int) -> entities.Poll:
    voters, *votes = all_votes(poll, post.votes)
    has_ended = poll.has_ended()
    shows_totals = has_ended or not poll.hide_totals
    return entities.Poll(
        id=str(post.id),
        expires_at=clock.iso(poll.expires_at),
        expired=has_ended,
        multiple=poll.multiple,
        votes_count=sum(votes),
        voters_count=voters,
        # Apps show results in place of the ballot once this is set, which suits the author too.
        voted=bool(choices) or viewer_id == post.account_id,
        emojis=post.emojis,
        own_votes=options_in(choices),
        options=[
            entities.PollOption(title, count if shows_totals else None)
            for title, count in zip(poll.options, votes, strict=True)
        ],
    )
