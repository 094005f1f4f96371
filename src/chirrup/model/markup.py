"""Turns what people typed into the HTML that Mastodon apps expect."""

import re
from collections.abc import Iterable
from html import escape
from urllib.parse import quote, urlsplit

from chirrup.model.text import Entity, Kind

_VISIBLE_LINK_LENGTH = 30
_LINK_PREFIX = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)
_PARAGRAPH_BREAK = re.compile(r"\n{2,}")


def profile_url(base_url: str, username: str) -> str:
    return f"{base_url}/@{username}"


def post_url(base_url: str, username: str, post_id: int) -> str:
    return f"{base_url}/@{username}/{post_id}"


def tag_url(base_url: str, name: str) -> str:
    return f"{base_url}/tags/{name if name.isascii() and name.isalnum() else quote(name)}"


def local_name(mention: Entity, base_url: str) -> str | None:
    """The lower-case username that a mention means here; None if it names another server."""
    if mention.domain and mention.domain.lower() != urlsplit(base_url).netloc.lower():
        return None
    return mention.value.lower()


def to_html(
    text: str, entities: list[Entity], mentions: Iterable[tuple[int, str]], base_url: str
) -> str:
    if not text:
        return ""
    html = to_inline_html(text, entities, mentions, base_url)
    if "\n" in html:
        html = _PARAGRAPH_BREAK.sub("</p><p>", html).replace("\n", "<br>")
    return f"<p>{html}</p>"


def to_inline_html(
    text: str, entities: list[Entity], mentions: Iterable[tuple[int, str]], base_url: str
) -> str:
    """Only a name in `mentions` becomes a link, whoever has taken it since."""
    usernames = {username.lower(): username for _, username in mentions}
    parts: list[str] = []
    position = 0
    for entity in entities:
        if entity.kind is Kind.TAG:
            html = _tag(entity.value, base_url)
        elif entity.kind is Kind.LINK:
            html = link_html(entity.value)
        elif username := usernames.get(local_name(entity, base_url) or ""):
            html = _mention(username, base_url)
        else:
            continue
        parts += (escape(text[position : entity.start]), html)
        position = entity.end
    parts.append(escape(text[position:]))
    return "".join(parts)


def link_html(url: str) -> str:
    prefix = _LINK_PREFIX.match(url)
    start = prefix.end() if prefix else 0
    end = start + _VISIBLE_LINK_LENGTH
    return (
        f'<a href="{escape(url)}" target="_blank" rel="nofollow noopener" translate="no">'
        f'<span class="invisible">{escape(url[:start])}</span>'
        f'<span class="{"ellipsis" if len(url) > end else ""}">{escape(url[start:end])}</span>'
        f'<span class="invisible">{escape(url[end:])}</span></a>'
    )


def _mention(username: str, base_url: str) -> str:
    return (
        f'<span class="h-card" translate="no"><a href="{profile_url(base_url, username)}" '
        f'class="u-url mention">@<span>{username}</span></a></span>'
    )


def _tag(name: str, base_url: str) -> str:
    return (
        f'<a href="{tag_url(base_url, name)}" class="mention hashtag" rel="tag">'
        f"#<span>{name}</span></a>"
    )
