"""Custom emoji."""

from msgspec import Struct


class CustomEmoji(Struct, frozen=True):
    shortcode: str
    url: str
    static_url: str
    visible_in_picker: bool = True
    category: str | None = None
