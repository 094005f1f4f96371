"""What the composer opens with, and how long a draft is."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta

from chirrup.actions.posts import check_author
from chirrup.api.params import Id, Params
from chirrup.model.accounts import AccountView
from chirrup.model.entities.media import MediaAttachment
from chirrup.model.errors import Invalid
from chirrup.model.lengths import check_size
from chirrup.model.polls import Poll
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES, PostView, VisibilityName
from chirrup.model.settings import Settings
from chirrup.model.text import count_characters, find_entities, post_length
from chirrup.reads.media import attachment_entities
from chirrup.reads.scene import Scene


class Subject(Params, frozen=True):
    reply: Id | None = None
    quote: Id | None = None
    edit: Id | None = None
    mention: Annotated[str, Meta(pattern=r"^\w{1,30}\Z")] | None = None
    text: str = ""
    visibility: VisibilityName | None = None


class Opening(msgspec.Struct):
    text: str
    visibility: str
    sensitive: bool
    quote_policy: str
    reply_policy: str = "public"
    warning: str = ""
    language: str | None = None
    poll: Poll | None = None
    attached: Sequence[MediaAttachment] = ()


def opening_of(scene: Scene, me: AccountView, subject: Subject, about: PostView | None) -> Opening:
    if about and subject.edit:
        check_author(scene.viewer, about, "edit")
        return Opening(
            about.text,
            VISIBILITY_NAMES[about.chosen_visibility],
            about.sensitive,
            AUDIENCE_NAMES[about.quote_policy],
            AUDIENCE_NAMES[about.reply_policy],
            about.warning,
            about.language,
            about.poll,
            attachment_entities(scene.core.settings, about.attachments),
        )
    names, visibility, warning = [subject.mention], me.default_visibility, ""
    if about and subject.reply:
        names = [scene.accounts[about.account_id].username, *(name for _, name in about.mentions)]
        visibility, warning = max(visibility, about.chosen_visibility), about.warning
    mentions = "".join(f"@{name} " for name in dict.fromkeys(names) if name and name != me.username)
    return Opening(
        mentions + subject.text,
        subject.visibility or VISIBILITY_NAMES[visibility],
        me.default_sensitive,
        AUDIENCE_NAMES[me.default_quote_policy],
        warning=warning,
        language=me.default_language,
    )


def length_of(settings: Settings, text: str, warning: str) -> int:
    """As posting counts it."""
    text, warning = text.replace("\r\n", "\n").strip(), warning.strip()
    try:
        check_size("Text", text + warning, settings.max_characters)
    except Invalid:
        return len(text + warning)  # far too long to be worth parsing
    return post_length(text, find_entities(text)) + count_characters(warning)
