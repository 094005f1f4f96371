"""The ActivityStreams of a Mastodon archive, as far as they are read.

Names that begin with `chirrup:` carry what Mastodon has no word for.
"""

from typing import Any

from msgspec import Struct, field

from chirrup.model.posts import AudienceName, QuoteAudienceName, VisibilityName

PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


class Shape(Struct, rename="camel", frozen=True, gc=False):
    pass


class Typed(Shape, frozen=True):
    """What its author typed."""

    content: str = ""
    media_type: str = ""


class Document(Shape, frozen=True):
    type: str | None = None
    url: Any = None
    name: str | None = None
    value: str | None = None  # of a profile's field
    source: Typed | str | None = None  # likewise
    focal_point: tuple[float, float] | None = None


class Tag(Shape, frozen=True):
    type: str | None = None
    name: str | None = None
    account_id: str | None = field(default=None, name="chirrup:accountId")


class Tally(Shape, frozen=True):
    total_items: int = 0


class Option(Shape, frozen=True):
    name: str
    replies: Tally = Tally()


class Note(Shape, frozen=True):
    id: str
    type: str = "Note"
    summary: str | None = None
    in_reply_to: str | None = None
    published: str | None = None
    updated: str | None = None
    url: Any = None
    to: list[str] | str | None = None
    cc: list[str] | str | None = None
    local_only: bool | None = None  # Hometown's: addressed to all, but for its server's members
    sensitive: bool | None = None
    content: str | None = None
    content_map: dict[str, str] | None = None
    source: Typed | str | None = None
    attachment: list[Document] | Document | None = None
    tag: list[Tag] | Tag | None = None
    quote: Any = None
    quote_uri: str | None = None
    one_of: list[Option] | None = None
    any_of: list[Option] | None = None
    end_time: str | None = None
    voters_count: int | None = None
    reply_policy: AudienceName = field(default="public", name="chirrup:replyPolicy")
    quote_policy: AudienceName = field(default="public", name="chirrup:quotePolicy")
    earlier: list[Any] = field(default_factory=list, name="chirrup:earlierVersions")


class Activity(Shape, frozen=True):
    type: str
    object: Note | str
    id: str = ""
    published: str | None = None
    to: list[str] | str | None = None
    cc: list[str] | str | None = None


class Preferences(Shape, frozen=True):
    hide_collections: bool = False
    visibility: VisibilityName = "public"
    sensitive: bool = False
    language: str | None = None
    quote_policy: QuoteAudienceName = "public"


class Actor(Shape, frozen=True):
    id: str = ""
    type: str = "Person"
    followers: str | None = None
    name: str | None = None
    summary: str | None = None
    manually_approves_followers: bool | None = None
    discoverable: bool | None = None
    indexable: bool | None = None
    attachment: list[Document] | None = None
    icon: Document | None = None
    image: Document | None = None
    featured: Any = None
    source: Typed | str | None = None
    tag: list[Tag] | Tag | None = None
    preferences: Preferences = field(default=Preferences(), name="chirrup:preferences")
