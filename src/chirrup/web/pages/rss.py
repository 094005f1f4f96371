"""An account's public posts as RSS 2.0, with Media RSS for their attachments."""

import hashlib
import mimetypes
import re
from datetime import datetime
from email.utils import format_datetime
from html import escape
from xml.etree.ElementTree import Element, SubElement, tostring

from chirrup.model.posts import PostView
from chirrup.reads.account_posts import Choice, account_timeline
from chirrup.reads.accounts import account_named
from chirrup.reads.presenter import statuses_json
from chirrup.web.cards import Older
from chirrup.web.routing import Access, page
from chirrup.web.templating import Entity, entity
from chirrup.web.visit import Visit

_OWN_WORDS = Choice(exclude_replies=True, exclude_boosts=True)
_NAMESPACES = {
    "xmlns:atom": "http://www.w3.org/2005/Atom",
    "xmlns:media": "http://search.yahoo.com/mrss/",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LONGEST_TITLE = 80


@page("GET", "/@{name}.rss", Access.IGNORED)
async def feed(visit: Visit, name: str) -> None:
    scene = visit.scene()
    account = await account_named(visit.core, name)
    posts = (await account_timeline(scene, account.id, Older().span(), _OWN_WORDS)).items
    root = Element("rss", _NAMESPACES, version="2.0")
    channel = _channel(root, entity(account))
    for post, status in zip(posts, entity(await statuses_json(scene, posts)), strict=True):
        _item(channel, post, status)
    xml = _NOT_IN_XML.sub("", tostring(root, "unicode"))
    data = f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}'.encode()
    response = visit.response
    response.content_type = "application/rss+xml; charset=utf-8"
    response.set_header("cache-control", "no-cache")
    response.etag = tag = hashlib.sha256(data).hexdigest()[:32]
    if tag in (visit.request.if_none_match or ()):
        response.status = 304
    else:
        response.data = data


def _channel(root: Element, account: Entity) -> Element:
    channel, url = SubElement(root, "channel"), account["url"]
    title = account["display_name"] or account["username"]
    _add(channel, title=title, link=url, description=f"Public posts by @{account['username']}")
    SubElement(channel, "atom:link", href=f"{url}.rss", rel="self", type="application/rss+xml")
    _add(SubElement(channel, "image"), url=account["avatar_static"], title=title, link=url)
    return channel


def _item(channel: Element, post: PostView, status: Entity) -> None:
    item = SubElement(channel, "item")
    _add(
        item,
        title=_title(post),
        link=status["url"],
        guid=status["url"],
        pubDate=format_datetime(datetime.fromisoformat(status["created_at"])),
        description=_description(status),
    )
    for tag in status["tags"]:
        _add(item, category=tag["name"])
    for media in status["media_attachments"]:
        medium = "video" if media["type"] == "gifv" else media["type"]
        content = SubElement(item, "media:content", url=media["url"], medium=medium)
        if media_type := mimetypes.guess_type(media["url"])[0]:
            content.set("type", media_type)
        rating = SubElement(content, "media:rating", scheme="urn:simple")
        rating.text = "adult" if status["sensitive"] else "nonadult"
        if media["description"]:
            SubElement(content, "media:description", type="plain").text = media["description"]


def _title(post: PostView) -> str:
    words = " ".join((post.warning or post.text).split()) or "A post without words"
    if len(words) > _LONGEST_TITLE:
        words = f"{words[: _LONGEST_TITLE - 1].rstrip()}…"
    # Readers disagree on whether a title is HTML, so it holds nothing that could be a tag.
    return words.replace("<", "‹").replace(">", "›")


def _description(status: Entity) -> str:
    html: str = status["content"]
    if warning := status["spoiler_text"]:
        html = f"<p><strong>Content warning:</strong> {escape(warning)}</p><hr>{html}"
    if poll := status["poll"]:
        options = "".join(f"<li>{escape(option['title'])}</li>" for option in poll["options"])
        html += f"<ul>{options}</ul>"
    return html


def _add(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = text
