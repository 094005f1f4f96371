"""The parameters that write a status."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from msgspec import Meta

from chirrup.api.params import Id, Language, Params, Seconds
from chirrup.model import clock
from chirrup.model.drafts import Draft
from chirrup.model.errors import Invalid, InvalidRecord
from chirrup.model.media import Caption, Focus
from chirrup.model.polls import PollDraft
from chirrup.model.posts import (
    Audience,
    AudienceName,
    QuoteAudienceName,
    Visibility,
    VisibilityName,
)

Time = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]


class PollParams(Params, frozen=True):
    options: tuple[str, ...] = ()
    expires_in: Seconds | None = None
    multiple: bool = False
    hide_totals: bool = False


class Policies(Params, frozen=True):
    quote_approval_policy: QuoteAudienceName | None = None
    reply_policy: AudienceName | None = None

    def replies(self) -> Audience | None:
        return Audience[self.reply_policy.upper()] if self.reply_policy else None

    def quotes(self) -> Audience | None:
        return Audience[self.quote_approval_policy.upper()] if self.quote_approval_policy else None


class CaptionParams(Params, frozen=True):
    description: str | None = None
    focus: Annotated[str, Meta(description="`x,y`, each from -1 to 1.")] | None = None

    def caption(self) -> Caption:
        text = self.description and self.description.replace("\r\n", "\n").strip()
        return Caption(text, _focus(self.focus) if self.focus else None)


class MediaAttributes(CaptionParams, frozen=True, kw_only=True):
    id: Id


class StatusContent(Policies, frozen=True):
    status: str = ""
    spoiler_text: str = ""
    sensitive: bool | None = None
    language: Language | None = None
    poll: PollParams | None = None
    media_ids: tuple[Id, ...] = ()

    def draft(self) -> Draft:
        poll = self.poll
        return Draft(
            text=self.status,
            warning=self.spoiler_text,
            sensitive=self.sensitive,
            language=self.language,
            poll=PollDraft(poll.options, poll.expires_in, poll.multiple, poll.hide_totals)
            if poll and poll.options
            else None,
            reply_policy=self.replies(),
            quote_policy=self.quotes(),
            media_ids=self.media_ids,
        )


class StatusChanges(StatusContent, frozen=True):
    media_attributes: tuple[MediaAttributes, ...] = ()

    def edited_draft(self) -> Draft:
        draft = self.draft()
        draft.captions = {each.id: each.caption() for each in self.media_attributes}
        return draft


class NewStatus(StatusContent, frozen=True):
    visibility: VisibilityName | None = None
    in_reply_to_id: Id | None = None
    quoted_status_id: Id | None = None
    scheduled_at: Time | None = None

    def new_draft(self, app_id: int | None) -> Draft:
        draft = self.draft()
        draft.visibility = Visibility[self.visibility.upper()] if self.visibility else None
        draft.reply_to_id = self.in_reply_to_id
        draft.quote_of_id = self.quoted_status_id
        draft.app_id = app_id
        return draft


def _focus(text: str) -> Focus:
    with suppress(ValueError):
        x, y = map(float, text.split(","))
        if abs(x) <= 1 and abs(y) <= 1:
            return x, y
    raise Invalid("focus must be two numbers from -1 to 1, such as 0.5,-0.25")


def scheduled_time(text: str) -> int:
    try:
        return clock.from_datetime(datetime.fromisoformat(text))
    except ValueError as error:
        # Mastodon's words, which apps match whole; the cause goes beside them.
        raise InvalidRecord("scheduled_at is not an ISO 8601 time") from error
