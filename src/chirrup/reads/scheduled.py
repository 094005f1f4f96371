"""An account's scheduled posts."""

from functools import partial

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.drafts import ScheduledPost
from chirrup.model.entities.statuses import ScheduledParams, ScheduledPoll, ScheduledStatus
from chirrup.model.errors import NotFound
from chirrup.model.paging import Page, Span
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES
from chirrup.reads.paging import fill_page
from chirrup.store import scheduled as store


async def own_scheduled(core: Core, account_id: int, id: int) -> ScheduledPost:
    if scheduled := await store.get(core.db, account_id, id):
        return scheduled
    raise NotFound


async def scheduled_page(core: Core, account_id: int, span: Span) -> Page[ScheduledStatus]:
    async def select(batch: list[ScheduledPost]) -> tuple[list[ScheduledStatus], list[int]]:
        return [scheduled_entity(each) for each in batch], [each.id for each in batch]

    candidates = partial(store.of_account, core.db, account_id)
    return await fill_page(span, candidates, lambda scheduled: scheduled.id, select)


def scheduled_entity(scheduled: ScheduledPost) -> ScheduledStatus:
    draft, poll = scheduled.draft, scheduled.draft.poll
    quotes, replies = draft.quote_policy, draft.reply_policy
    return ScheduledStatus(
        id=str(scheduled.id),
        scheduled_at=clock.iso(scheduled.due_at),
        error=scheduled.problem,
        params=ScheduledParams(
            text=draft.text,
            spoiler_text=draft.warning,
            visibility=VISIBILITY_NAMES[draft.visibility or 0],
            sensitive=draft.sensitive,
            language=draft.language,
            poll=ScheduledPoll(poll.options, poll.seconds, poll.multiple, poll.hide_totals)
            if poll
            else None,
            in_reply_to_id=str(draft.reply_to_id) if draft.reply_to_id else None,
            quoted_status_id=str(draft.quote_of_id) if draft.quote_of_id else None,
            quote_approval_policy=None if quotes is None else AUDIENCE_NAMES[quotes],
            reply_policy=None if replies is None else AUDIENCE_NAMES[replies],
        ),
    )
