"""Writes posts and a profile as the ActivityStreams of a Mastodon archive."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from chirrup.archives.mastodon import ITEMS, MEDIA, OUTBOX
from chirrup.archives.mastodon_shapes import PUBLIC, Preferences
from chirrup.model import clock, markup
from chirrup.model.accounts import Account
from chirrup.model.ids import time_of
from chirrup.model.media import Attachment, content_type
from chirrup.model.polls import Poll, all_votes
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES, PostView, Revision, Visibility
from chirrup.model.text import find_entities, tags_in
from chirrup.model.transfers import MAX_ENTRY_CHARACTERS

Json = dict[str, Any]

_EARLIER_CHARACTERS = MAX_ENTRY_CHARACTERS // 8  # JSON may spell one with six

CONTEXT = [
    "https://www.w3.org/ns/activitystreams",
    {
        "toot": "http://joinmastodon.org/ns#",
        "schema": "http://schema.org#",
        "chirrup": "urn:chirrup:",
        "sensitive": "as:sensitive",
        "manuallyApprovesFollowers": "as:manuallyApprovesFollowers",
        "Hashtag": "as:Hashtag",
        "PropertyValue": "schema:PropertyValue",
        "value": "schema:value",
        "blurhash": "toot:blurhash",
        "discoverable": "toot:discoverable",
        "indexable": "toot:indexable",
        "votersCount": "toot:votersCount",
        "featured": {"@id": "toot:featured", "@type": "@id"},
        "focalPoint": {"@id": "toot:focalPoint", "@container": "@list"},
        "quote": {"@id": "https://w3id.org/fep/044f#quote", "@type": "@id"},
    },
]


def path_of(attachment: Attachment) -> str:
    return f"{MEDIA}files/{attachment.id}/original/{attachment.rendition.file}"


def picture_path(name: str, key: str) -> str:
    return f"{name}.{key.rpartition('.')[2]}"


class Activities:
    def __init__(self, account: Account, base_url: str) -> None:
        self._account, self._base_url = account, base_url
        self._url = markup.profile_url(base_url, account.username)
        self._followers = f"{self._url}/followers"

    def actor(self, pins: list[str]) -> Json:
        account = self._account
        actor = {
            "@context": CONTEXT,
            "id": self._url,
            "type": "Service" if account.bot else "Person",
            "url": self._url,
            "preferredUsername": account.username,
            "name": account.display_name,
            "summary": self._html(account.note, account.mentions),
            "source": _source(account.note),
            "tag": self._mentions(account.mentions),
            "chirrup:preferences": Preferences(
                account.hide_collections,
                VISIBILITY_NAMES[account.default_visibility],
                account.default_sensitive,
                account.default_language,
                cast("Any", AUDIENCE_NAMES[account.default_quote_policy]),
            ),
            "published": clock.iso(time_of(account.id)),
            "manuallyApprovesFollowers": account.locked,
            "discoverable": account.discoverable,
            "indexable": account.indexable,
            "followers": self._followers,
            "outbox": OUTBOX,
            "likes": "likes.json",
            "bookmarks": "bookmarks.json",
            "featured": {"type": "OrderedCollection", ITEMS: pins},
            "attachment": [
                {
                    "type": "PropertyValue",
                    "name": name,
                    "source": _source(value),
                    "value": markup.to_inline_html(
                        value, find_entities(value), account.mentions, self._base_url
                    ),
                }
                for name, value in account.fields
            ],
        }
        for member, name, key in (
            ("icon", "avatar", account.avatar),
            ("image", "header", account.header),
        ):
            if key:
                url = picture_path(name, key)
                actor[member] = {"type": "Image", "mediaType": content_type(key), "url": url}
        return actor

    def activity(
        self,
        post: PostView,
        usernames: Mapping[int, str],
        boosted: str | None,
        earlier: Sequence[Revision],
    ) -> Json:
        """`usernames` has those of the authors whom it answers or quotes."""
        url = markup.post_url(self._base_url, self._account.username, post.id)
        mentioned = [markup.profile_url(self._base_url, name) for _, name in post.mentions]
        to, cc = {
            Visibility.PUBLIC: ([PUBLIC], [self._followers, *mentioned]),
            Visibility.UNLISTED: ([self._followers], [PUBLIC, *mentioned]),
            Visibility.PRIVATE: ([self._followers], mentioned),
        }.get(post.visibility, (mentioned, []))
        shared = {"published": clock.iso(time_of(post.id)), "to": to, "cc": cc}
        return {
            "id": f"{url}/activity",
            "type": "Announce" if boosted else "Create",
            "actor": self._url,
            **shared,
            "object": boosted or self._note(post, url, usernames, earlier) | shared,
        }

    def _note(
        self, post: PostView, url: str, usernames: Mapping[int, str], earlier: Sequence[Revision]
    ) -> Json:
        base_url, entities = self._base_url, find_entities(post.text)
        content = markup.to_html(post.text, entities, post.mentions, base_url)

        def url_of(id: int | None, author_id: int | None) -> str | None:
            return markup.post_url(base_url, usernames[author_id], id) if id and author_id else None

        tags = [
            {"type": "Hashtag", "href": markup.tag_url(base_url, tag), "name": f"#{tag}"}
            for tag in tags_in(entities).values()
        ]
        note = {
            "id": url,
            "type": "Question" if post.poll else "Note",
            "url": url,
            "attributedTo": self._url,
            "inReplyTo": url_of(post.reply_to_id, post.reply_to_account_id),
            "summary": post.warning or None,
            "sensitive": post.sensitive,
            "content": content,
            "source": _source(post.text),
            "attachment": [_document(each) for each in post.attachments],
            "tag": self._mentions(post.mentions) + tags,
            "chirrup:replyPolicy": AUDIENCE_NAMES[post.reply_policy],
            "chirrup:quotePolicy": AUDIENCE_NAMES[post.quote_policy],
        }
        if post.language:
            note["contentMap"] = {post.language: content}
        if post.edited_at:
            note["updated"] = clock.iso(post.edited_at)
            note["chirrup:earlierVersions"] = _earlier_versions(post, url, earlier)
        if post.quote_of_id and not post.quote_revoked:
            note["quote"] = url_of(post.quote_of_id, post.quote_of_account_id)
        return note | _question(post.poll, post.votes) if post.poll else note

    def _mentions(self, mentions: tuple[tuple[int, str], ...]) -> list[Json]:
        return [
            {
                "type": "Mention",
                "href": markup.profile_url(self._base_url, name),
                "name": f"@{name}",
                "chirrup:accountId": str(id),
            }
            for id, name in mentions
        ]

    def _html(self, text: str, mentions: tuple[tuple[int, str], ...]) -> str:
        return markup.to_html(text, find_entities(text), mentions, self._base_url)


def _source(text: str) -> Json:
    return {"content": text, "mediaType": "text/plain"}


def _earlier_versions(post: PostView, url: str, earlier: Sequence[Revision]) -> list[Json]:
    """The newest that fit one entry of an archive, with those files that the post still has."""
    versions, room = [], _EARLIER_CHARACTERS
    for each in reversed(earlier):
        shown = [file for file in each.attachments if file.id in post.media_ids]
        room -= len(each.text) + len(each.warning) + sum(len(file.description) for file in shown)
        if room < 0:
            break
        version = {
            "id": url,
            "published": clock.iso(each.written_at),
            "summary": each.warning or None,
            "sensitive": each.sensitive,
            "source": _source(each.text),
            "attachment": [_document(file) for file in shown],
        }
        no_votes = (0,) * (len(each.poll.options) + 1) if each.poll else ()
        versions.append(version | _question(each.poll, no_votes) if each.poll else version)
    return versions[::-1]


def _document(attachment: Attachment) -> Json:
    made = attachment.rendition
    document = {
        "type": "Document",
        "mediaType": content_type(made.file or ""),
        "url": f"/{path_of(attachment)}",
        "name": attachment.description or None,
        "blurhash": made.blurhash,
        "width": made.width,
        "height": made.height,
    }
    return document | {"focalPoint": attachment.focus} if attachment.focus else document


def _question(poll: Poll, counted: tuple[int, ...]) -> Json:
    voters, *votes = all_votes(poll, counted)
    if poll.hide_totals and not poll.has_ended():
        votes = [0] * len(votes)
    options = [
        {"type": "Note", "name": name, "replies": {"type": "Collection", "totalItems": count}}
        for name, count in zip(poll.options, votes, strict=True)
    ]
    end = clock.iso(poll.expires_at)
    question = {
        "anyOf" if poll.multiple else "oneOf": options,
        "endTime": end,
        "votersCount": voters,
    }
    return question | {"closed": end} if poll.has_ended() else question
