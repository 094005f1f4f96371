"""Attachments and link cards."""

from typing import Literal

from msgspec import Struct

from chirrup.model.media import MediaKind


class MediaSize(Struct, kw_only=True, omit_defaults=True):
    width: int | None = None
    height: int | None = None
    size: str | None = None
    aspect: float | None = None
    duration: float | None = None
    frame_rate: str | None = None
    bitrate: int | None = None


class MediaFocus(Struct):
    x: float
    y: float


class MediaMeta(Struct, kw_only=True, omit_defaults=True):
    original: MediaSize
    small: MediaSize | None = None
    thumbnail: MediaSize | None = None
    focus: MediaFocus | None = None


class MediaAttachment(Struct, kw_only=True):
    id: str
    type: MediaKind
    url: str | None
    preview_url: str | None
    thumbnail_url: str | None  # smaller still; not in Mastodon's API
    remote_url: None = None
    preview_remote_url: None = None
    text_url: None = None
    meta: MediaMeta
    description: str | None
    blurhash: str | None


class PreviewCardAuthor(Struct):
    name: str
    url: str = ""
    account: None = None


class PreviewCard(Struct, kw_only=True):
    url: str
    title: str
    description: str
    type: Literal["link"] = "link"
    language: None = None
    authors: list[PreviewCardAuthor]
    author_name: str
    author_url: str = ""
    provider_name: str
    provider_url: str = ""
    html: str = ""
    width: int = 0
    height: int = 0
    image: str | None = None
    image_description: str = ""
    embed_url: str = ""
    blurhash: str | None = None
    published_at: None = None
