"""Hashtags."""

from msgspec import UNSET, Struct, UnsetType


class TagHistory(Struct, gc=False):
    day: str
    uses: str
    accounts: str


class Tag(Struct):
    """`following` and `featuring` are there only for a reader who is logged in."""

    id: str
    name: str
    url: str
    history: list[TagHistory]
    following: bool | UnsetType = UNSET
    featuring: bool | UnsetType = UNSET


class FeaturedTag(Struct):
    id: str
    name: str
    url: str
    statuses_count: str
    last_status_at: str | None
