"""Voting, and what becomes of votes when a poll changes."""

import collections
from collections.abc import Sequence

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.counters import Counter
from chirrup.model.errors import Conflict, Forbidden, Invalid, NotFound
from chirrup.model.polls import Poll, options_in
from chirrup.model.posts import Post, PostView
from chirrup.model.viewer import Viewer
from chirrup.reads.posts import POSTS
from chirrup.store import polls as store
from chirrup.store import posts


async def vote(core: Core, viewer: Viewer, post: PostView, options: Sequence[int]) -> None:
    poll = post.poll
    if poll is None:
        raise NotFound
    if post.account_id in viewer.blocking:
        raise Forbidden("You cannot vote in a poll by an account that you block")
    if poll.has_ended():
        raise Invalid("The poll has already ended")
    if not options or not all(0 <= option < len(poll.options) for option in options):
        raise Invalid("The chosen vote option does not exist")
    choices = sum(1 << option for option in set(options))
    if choices.bit_count() > 1 and not poll.multiple:
        raise Invalid("You have already voted on this poll: it allows only one choice")

    async def work(tx: Transaction) -> None:
        await tx.lock_shared(post.id)  # or an edit's reset would not see this vote
        if [current.poll for current in await posts.by_ids(tx, [post.id])] != [poll]:
            raise Conflict("The poll has just been changed")
        if not await store.add_vote(tx, viewer.id, post.id, choices):
            raise Invalid("You have already voted on this poll")
        count_vote(tx, post.id, choices, +1)

    await core.write(viewer.id, work)


async def replace_poll(tx: Transaction, before: Post, poll: Poll | None) -> None:
    """Votes were for the question as it was asked, so they go if it changes."""
    old = before.poll
    if old and (not poll or (old.options, old.multiple) != (poll.options, poll.multiple)):
        for choices, votes in collections.Counter(await store.delete_votes(tx, before.id)).items():
            count_vote(tx, before.id, choices, -votes)
    if poll and not poll.has_ended():
        await store.open_poll(tx, before, poll.expires_at)
    elif old and not poll:
        await store.forget_poll(tx, before.id)


def count_vote(tx: Transaction, post_id: int, choices: int, change: int) -> None:
    if (post_id, Counter.VOTERS) not in tx.counts:
        tx.expire(POSTS, post_id)
    tx.count(post_id, Counter.VOTERS, change)
    for option in options_in(choices):
        tx.count(post_id, Counter.FIRST_OPTION + option, change)
