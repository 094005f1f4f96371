"""Events about posts. They carry no text, so a deleted post leaves none in the log."""

from chirrup.model.events.base import Event
from chirrup.model.posts import Mark, Visibility


class Posted(Event):
    """A new post or boost."""

    is_live = True

    post_id: int
    account_id: int
    visibility: Visibility
    pulled: bool  # readers fetch it from its author's window; it goes to no follower's inbox
    listed: bool = False  # it joins the public timeline
    tags: tuple[str, ...] = ()
    mentioned: tuple[int, ...] = ()
    boost_of_id: int | None = None
    quote_of_id: int | None = None
    has_link: bool = False  # perhaps: its text has not been parsed for this


class Edited(Event):
    is_live = True

    post_id: int
    account_id: int
    newly_mentioned: tuple[int, ...] = ()


class QuoteRevoked(Event):
    """The post no longer shows what it quoted. Its text is as it was, so this is no edit."""

    is_live = True

    post_id: int


class Deleted(Event):
    """A post or boost is gone, with enough about it to tell who could have seen it."""

    is_live = True

    post_id: int
    account_id: int
    visibility: Visibility
    tags: tuple[str, ...] = ()
    mentioned: tuple[int, ...] = ()
    boost_of_id: int | None = None
    thread_id: int | None = None
    media_ids: tuple[int, ...] = ()


class Marked(Event):
    mark: Mark
    account_id: int
    post_id: int
    author_id: int


class Unmarked(Event):
    mark: Mark
    account_id: int
    post_id: int
    author_id: int


class PollClosed(Event):
    post_id: int
    account_id: int
