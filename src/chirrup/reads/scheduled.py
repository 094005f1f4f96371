"""An account's scheduled posts."""

from functools import partial

from msgspec import UNSET

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.drafts import ScheduledPost
from chirrup.model.entities.media import MediaAttachment
from chirrup.model.entities.statuses import ScheduledParams, ScheduledPoll, ScheduledStatus
from chirrup.model.errors import NotFound
from chirrup.model.paging import Page, Span
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES
from chirrup.reads.media import attachment_entities
from chirrup.reads.paging import fill_page
from chirrup.store import media
from chirrup.store import scheduled as store


async def own_scheduled(core: Core, account_id: int, id: int) -> ScheduledPost:
    if scheduled := await store.get(core.db, account_id, id):
        return scheduled
    raise NotFound


async def scheduled_page(core: Core, account_id: int, span: Span) -> Page[ScheduledStatus]:
    async def select(batch: list[ScheduledPost]) -> tuple[list[ScheduledStatus], list[int]]:
        return await _entities(core, account_id, batch), [each.id for each in batch]

    candidates = partial(store.of_account, core.db, account_id)
    return await fill_page(span, candidates, lambda scheduled: scheduled.id, select)


async def scheduled_status(core: Core, account_id: int, id: int) -> ScheduledStatus:
    [entity] = await _entities(core, account_id, [await own_scheduled(core, account_id, id)])
    return entity


async def _entities(
    core: Core, account_id: int, batch: list[ScheduledPost]
) -> list[ScheduledStatus]:
    ids = [id for each in batch for id in each.draft.media_ids]
    found = await media.owned(core.db, account_id, ids, clock.now()) if ids else {}
    entities = []
    for each in batch:
        attached = (found[id].attachment() for id in each.draft.media_ids if id in found)
        entities.append(_entity(each, attachment_entities(core.settings, attached)))
    return entities


def _entity(scheduled: ScheduledPost, attached: tuple[MediaAttachment, ...]) -> ScheduledStatus:
    draft, poll = scheduled.draft, scheduled.draft.poll
    quotes, replies = draft.quote_policy, draft.reply_policy
    return ScheduledStatus(
        id=str(scheduled.id),
        scheduled_at=clock.iso(scheduled.due_at),
        error=scheduled.problem,
        media_attachments=attached,
        params=ScheduledParams(
            text=draft.text,
            media_ids=[each.id for each in attached] or None,
            spoiler_text=draft.warning,
            visibility=VISIBILITY_NAMES[draft.visibility or 0],
            sensitive=draft.sensitive,
            language=draft.language,
            poll=ScheduledPoll(poll.options, poll.seconds, poll.multiple, poll.hide_totals)
            if poll
            else None,
            in_reply_to_id=str(draft.reply_to_id) if draft.reply_to_id else None,
            quoted_status_id=str(draft.quote_of_id) if draft.quote_of_id else None,
            quote_approval_policy=UNSET if quotes is None else AUDIENCE_NAMES[quotes],
            reply_policy=None if replies is None else AUDIENCE_NAMES[replies],
        ),
    )
