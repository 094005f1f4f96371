"""Statuses, as the API calls posts."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from chirrup.model.entities.accounts import Account
from chirrup.model.entities.emoji import CustomEmoji
from chirrup.model.entities.filters import FilterResult
from chirrup.model.entities.media import MediaAttachment, PreviewCard
from chirrup.model.posts import AudienceName, VisibilityName


class StatusMention(Struct, gc=False):
    id: str
    username: str
    acct: str
    url: str


class StatusTag(Struct, gc=False):
    name: str
    url: str


class StatusApplication(Struct):
    name: str
    website: str | None


class StatusModeration(Struct):
    """Chirrup's own. `content` says the same in words, for apps that do not know it."""

    notice: str | None
    held: bool


class StatusBody(Struct, kw_only=True, gc=False):
    """The members that follow from the post's own row."""

    id: str
    created_at: str
    in_reply_to_id: str | None
    in_reply_to_account_id: str | None
    sensitive: bool
    spoiler_text: str
    visibility: VisibilityName
    language: str | None
    uri: str
    url: str
    edited_at: str | None
    content: str
    reply_policy: AudienceName
    application: StatusApplication | None
    media_attachments: tuple[MediaAttachment, ...] = ()
    mentions: list[StatusMention] = []
    tags: list[StatusTag] = []
    emojis: tuple[CustomEmoji, ...] = ()
    card: PreviewCard | None = None
    moderation: StatusModeration | UnsetType = UNSET


class PollOption(Struct):
    title: str
    votes_count: int | None


class Poll(Struct, kw_only=True):
    id: str
    expires_at: str
    expired: bool
    multiple: bool
    votes_count: int
    voters_count: int
    voted: bool
    own_votes: list[int]
    options: list[PollOption]
    emojis: tuple[CustomEmoji, ...] = ()


QuoteState = Literal["accepted", "revoked", "deleted", "blocked_account", "muted_account"]


class Quote(Struct):
    """A quote inside a quote gives only `quoted_status_id`."""

    state: QuoteState
    quoted_status: "Status | None" = None
    quoted_status_id: str | None = None


class QuoteApproval(Struct):
    automatic: list[AudienceName]
    manual: list[AudienceName]
    current_user: Literal["automatic", "denied"]


class Status(StatusBody, kw_only=True):
    """Describes what `reads.presenter` assembles from ready-made parts."""

    replies_count: int
    reblogs_count: int
    favourites_count: int
    quotes_count: int
    account: Account
    reblog: "Status | None"
    poll: Poll | None
    quote: Quote | None
    quote_approval: QuoteApproval
    favourited: bool
    reblogged: bool
    bookmarked: bool
    muted: bool
    pinned: bool = False
    filtered: list[FilterResult]
    text: str | None = None  # only in the answer to a delete, for a redraft


class Context(Struct):
    ancestors: list[Status]
    descendants: list[Status]


class StatusSource(Struct):
    id: str
    text: str
    spoiler_text: str


class PollTitle(Struct):
    title: str


class EditedPoll(Struct):
    options: list[PollTitle]


class StatusEdit(Struct, kw_only=True):
    content: str
    spoiler_text: str
    sensitive: bool
    created_at: str
    account: Account
    poll: EditedPoll | None
    media_attachments: tuple[MediaAttachment, ...] = ()
    emojis: tuple[CustomEmoji, ...] = ()


class ScheduledPoll(Struct):
    options: tuple[str, ...]
    expires_in: int | None
    multiple: bool
    hide_totals: bool


class ScheduledParams(Struct, kw_only=True):
    text: str
    spoiler_text: str
    visibility: VisibilityName
    sensitive: bool | None
    language: str | None
    poll: ScheduledPoll | None
    in_reply_to_id: str | None
    quoted_status_id: str | None
    quote_approval_policy: AudienceName | UnsetType = UNSET
    reply_policy: AudienceName | None
    media_ids: list[str] | None = None
    application_id: int = 0  # a number in Mastodon's API, and ids do not fit one
    scheduled_at: None = None
    idempotency: None = None
    with_rate_limit: bool = False


class ScheduledStatus(Struct, kw_only=True):
    id: str
    scheduled_at: str
    params: ScheduledParams
    media_attachments: tuple[MediaAttachment, ...] = ()
    error: str | None  # why it could not be posted at its time
