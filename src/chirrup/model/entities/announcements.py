"""Announcements."""

from typing import Any

from msgspec import Struct

from chirrup.model.entities.emoji import CustomEmoji
from chirrup.model.entities.statuses import StatusMention, StatusTag


class Reaction(Struct, omit_defaults=True):
    name: str
    count: int
    me: bool
    url: str | None = None
    static_url: str | None = None


class Announcement(Struct, kw_only=True):
    id: str
    content: str
    starts_at: str | None
    ends_at: str | None
    all_day: bool = False
    published_at: str
    updated_at: str
    read: bool
    mentions: list[StatusMention]
    statuses: tuple[dict[str, Any], ...] = ()
    tags: list[StatusTag]
    emojis: tuple[CustomEmoji, ...]
    reactions: list[Reaction]
