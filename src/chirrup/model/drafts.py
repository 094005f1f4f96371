"""What an author asks to post, now or later."""

import msgspec

from chirrup.model.media import Caption
from chirrup.model.polls import PollDraft
from chirrup.model.posts import Audience, Visibility


class Draft(msgspec.Struct, kw_only=True, gc=False):
    """None takes the account's default. Scheduled posts store this by its field names."""

    text: str = ""
    warning: str = ""
    visibility: Visibility | None = None
    sensitive: bool | None = None
    language: str | None = None
    poll: PollDraft | None = None
    reply_to_id: int | None = None
    quote_of_id: int | None = None
    reply_policy: Audience | None = None
    quote_policy: Audience | None = None
    app_id: int | None = None
    media_ids: tuple[int, ...] = ()
    captions: dict[int, Caption] | None = None  # in an edit, by attachment


class ScheduledPost(msgspec.Struct, array_like=True):
    id: int
    account_id: int
    due_at: int
    draft: Draft
    problem: str | None = None  # why it could not be posted; it then waits for a new time
