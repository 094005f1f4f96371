"""The parameters that write a status."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from chirrup.api.params import Id, Language, Params, Seconds
from chirrup.model import clock
from chirrup.model.drafts import Draft
from chirrup.model.errors import Invalid, InvalidRecord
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


class StatusContent(Policies, frozen=True):
    status: str = ""
    spoiler_text: str = ""
    sensitive: bool | None = None
    language: Language | None = None
    poll: PollParams | None = None
    media_ids: tuple[Id, ...] = ()

    def draft(self) -> Draft:
        if self.media_ids:
            raise Invalid("This server does not take attachments")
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
        )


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


def scheduled_time(text: str) -> int:
    try:
        return clock.from_datetime(datetime.fromisoformat(text))
    except ValueError as error:
        # Mastodon's words, which apps match whole; the cause goes beside them.
        raise InvalidRecord("scheduled_at is not an ISO 8601 time") from error
