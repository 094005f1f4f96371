"""Posting later."""

from chirrup.actions.attachments import hold
from chirrup.actions.cards import ask_for_card
from chirrup.actions.composing import compose
from chirrup.actions.moderation.enforcing import publish_checked
from chirrup.actions.posts import earlier_use_of_key, first_use_of_key
from chirrup.actions.publishing import is_celebrity
from chirrup.actions.uploads import REDRAFT_SPAN
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.drafts import Draft, ScheduledPost
from chirrup.model.errors import Invalid, NotFound, Refusal, Unavailable
from chirrup.model.viewer import Viewer
from chirrup.reads.moderation.content_rules import check_post
from chirrup.reads.viewers import VIEWERS
from chirrup.store import media
from chirrup.store import scheduled as store

MAX_SCHEDULED = 300
MIN_NOTICE = 5 * clock.MINUTE
_MAX_NOTICE = 3653 * clock.DAY


async def schedule_post(
    core: Core, viewer: Viewer, draft: Draft, due_at: int, idempotency_key: str | None = None
) -> int:
    key = idempotency_key and f"scheduled {idempotency_key}"
    if earlier_id := await earlier_use_of_key(core, viewer.id, key):
        return earlier_id
    _check_time(due_at)
    post, _, _ = await compose(core, viewer, draft)
    await check_post(core, post)
    draft.visibility = post.visibility  # a default that changes later must not widen it
    draft.media_ids = post.media_ids

    async def work(tx: Transaction) -> int:
        id = tx.new_id()
        if key:
            first_id = await first_use_of_key(tx, viewer.id, key, id)
            if first_id != id:
                return first_id
        await tx.lock(viewer.id)
        if await store.count(tx, viewer.id) >= MAX_SCHEDULED:
            raise Invalid(f"You cannot schedule more than {MAX_SCHEDULED} posts")
        await store.SCHEDULED.insert(tx, ScheduledPost(id, viewer.id, due_at, draft))
        if draft.media_ids:
            await hold(tx, draft.media_ids, id)
        return id

    return await core.write(viewer.id, work)


async def reschedule(core: Core, scheduled: ScheduledPost, due_at: int) -> None:
    _check_time(due_at)
    scheduled.due_at, scheduled.problem = due_at, None
    await _update(core, scheduled, ["due_at", "problem"])


async def cancel(core: Core, scheduled: ScheduledPost) -> None:
    """Apps change a scheduled post by cancelling it and making another, with the same files."""
    if not await core.write(scheduled.account_id, lambda tx: _take(tx, scheduled)):
        raise NotFound


async def post_scheduled(core: Core, scheduled: ScheduledPost) -> None:
    """One that the rules now refuse, such as a reply to a deleted post, is kept with the reason."""
    viewer = await core.load_one(VIEWERS, scheduled.account_id)
    try:
        post, tags, author = await compose(core, viewer or Viewer(0), scheduled.draft)
        breaches = await check_post(core, post)
    except Unavailable:
        raise
    except Refusal as refusal:
        scheduled.problem = str(refusal)
        if isinstance(refusal, NotFound):
            scheduled.problem = "The post that it answers or quotes is no longer available"
        return await _update(core, scheduled, ["problem"])

    async def work(tx: Transaction) -> None:
        if await _take(tx, scheduled):
            post.id = tx.new_id()
            await publish_checked(tx, post, tags, breaches, pulled=is_celebrity(core, author))
            await ask_for_card(tx, core.settings, post)

    return await core.write_posts(scheduled.account_id, work)


async def _take(tx: Transaction, scheduled: ScheduledPost) -> bool:
    is_taken = await store.take(tx, scheduled)
    if is_taken and scheduled.draft.media_ids:
        await media.release(tx, scheduled.id, clock.now() + REDRAFT_SPAN)
    return is_taken


async def _update(core: Core, scheduled: ScheduledPost, fields: list[str]) -> None:
    await core.write(scheduled.account_id, lambda tx: store.SCHEDULED.update(tx, scheduled, fields))


def _check_time(due_at: int) -> None:
    if not MIN_NOTICE <= due_at - clock.now() <= _MAX_NOTICE:
        raise Invalid("The scheduled time must be from 5 minutes to 10 years ahead")
