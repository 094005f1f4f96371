"""Turns old posts' HTML and handles into plain text that is safe here."""

import re
from collections.abc import Container
from html import unescape

from chirrup.model.text import Entity, Kind, count_characters

_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9]*+)([^<>]*+)>")
_HREF = re.compile(r"""\bhref\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.IGNORECASE)
# No longer than a real one, as it is added to every handle.
_HOST = re.compile(r"https?://([^/?#@\s]{1,260})(?![^/?#@\s])", re.IGNORECASE)
_SCHEME = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)
# Eight digits are already past Unicode's end, and `unescape` fails on thousands.
_LONG_REFERENCE = re.compile(r"&#(?=[0-9]{9})0*([0-9]{1,8})[0-9]*")
_BLANK_LINES = re.compile(r"\n{3,}")
_BLOCKS = frozenset(["p", "div", "blockquote", "pre", "ul", "ol", *(f"h{n}" for n in range(1, 7))])
_WORD_JOINER = "\u2060"


def host_of(url: str) -> str:
    return found[1].lower() if (found := _HOST.match(url)) else ""


def text_of(html: str) -> str:
    """Links get their whole address back, and mentions their server."""
    html = _LONG_REFERENCE.sub(r"&#\1", html)
    parts: list[str] = []
    position, link_start, href = 0, 0, ""
    for tag in _TAG.finditer(html):
        if tag.start() > position:
            parts.append(unescape(html[position : tag.start()]))
        position = tag.end()
        closing, name = tag[1], tag[2].lower()
        if name == "br":
            parts.append("\n")
        elif name in _BLOCKS:
            parts.append("\n\n")
        elif name == "li" and not closing:
            parts.append("\n- ")
        elif name == "a" and not closing:
            found = _HREF.search(tag[3])
            link_start, href = len(parts), unescape(found[1] or found[2] or "") if found else ""
        elif name == "a" and href:
            parts[link_start:] = [_link("".join(parts[link_start:]), href)]
            href = ""
    parts.append(unescape(html[position:]))
    return _BLANK_LINES.sub("\n\n", "".join(parts)).strip()


def _link(label: str, href: str) -> str:
    host = host_of(href)
    if not host or label.startswith("#"):
        return label
    if label.startswith("@"):
        return label if "@" in label[1:] else f"{label}@{host}"
    is_address = _SCHEME.sub("", href, 1).startswith(_SCHEME.sub("", label, 1).rstrip("…"))
    return href if is_address or _SCHEME.match(label) else f"{label} ({href})"


def with_handles_abroad(
    text: str, entities: list[Entity], old_domain: str, own_domain: str, known: Container[str] = ()
) -> str:
    """Rewrites each handle so that it names nobody here, bar the `known` lower-case names.

    It is in the text that this holds, so no edit or redraft makes a mention of it either.
    """
    parts: list[str] = []
    position = 0
    for entity in entities:
        if entity.kind is not Kind.MENTION:
            continue
        domain, name = (entity.domain or old_domain).lower(), entity.value.lower()
        handle = text[entity.start : entity.end]
        if name in known and (not entity.domain or domain == own_domain):
            continue
        # In `@rt@a.example`, what follows could be read as a retweet's `RT@a`.
        if domain in (own_domain, "") or name == "rt":
            handle = handle[0] + _WORD_JOINER + handle[1:].replace("@", f"@{_WORD_JOINER}")
        elif not entity.domain:
            handle = f"{handle}@{old_domain}"
        parts += (text[position : entity.start], handle)
        position = entity.end
    return "".join([*parts, text[position:]]) if parts else text


def shortened(text: str, limit: int) -> str:
    text = text[: 10 * limit]
    return text if count_characters(text) <= limit else f"{text[: limit - 1].rstrip()}…"
