"""Renders the part of a status that follows from the post's own row."""

from collections.abc import Sequence

import msgspec

from chirrup.core import Core
from chirrup.model import clock, markup
from chirrup.model.entities import statuses as entities
from chirrup.model.ids import time_of
from chirrup.model.oauth import App
from chirrup.model.posts import AUDIENCE_NAMES, VISIBILITY_NAMES, PostView, Ruling, Visibility
from chirrup.model.settings import Settings
from chirrup.model.text import find_entities, tags_in
from chirrup.reads.emoji import emoji_in_each
from chirrup.reads.media import attachment_entities, card_entity
from chirrup.reads.oauth import APPS
from chirrup.store import accounts

_PRIVATE, _DIRECT = Visibility.PRIVATE, Visibility.DIRECT
_HELD = "<strong>Waiting for review.</strong> Nobody else is shown it until a moderator approves."


async def render_posts(core: Core, posts: Sequence[tuple[PostView, str]]) -> None:
    """Fills in each view, given with its author's username. Its JSON object is left open."""
    app_ids, quoted_ids, words = set(), set(), []
    for post, _ in posts:
        options = post.poll.options if post.poll else ()
        words.append("\n".join((post.text, post.warning, *options)))
        if post.app_id:
            app_ids.add(post.app_id)
        if post.quote_of_account_id:
            quoted_ids.add(post.quote_of_account_id)
    apps = await core.load(APPS, app_ids) if app_ids else {}
    usernames = {}
    if quoted_ids:
        usernames = {
            each.id: each.username for each in await accounts.by_ids(core.db, [*quoted_ids])
        }
    for (post, username), emojis in zip(posts, await emoji_in_each(core, words), strict=True):
        post.emojis = emojis
        usernames[post.account_id] = username
        _render(post, usernames, apps.get(post.app_id or 0), core.settings)


def _render(post: PostView, usernames: dict[int, str], app: App | None, settings: Settings) -> None:
    id, base_url = post.id, settings.url
    found = find_entities(post.text)
    url = markup.post_url(base_url, usernames[post.account_id], id)
    content = markup.to_html(post.text, found, post.mentions, base_url)
    if post.quote_of_id and post.quote_of_account_id and not post.quote_revoked:
        quoted = markup.post_url(base_url, usernames[post.quote_of_account_id], post.quote_of_id)
        if quoted not in post.text:  # for apps that know nothing of quotes; the others hide it
            content = f'<p class="quote-inline">RE: {markup.link_html(quoted)}</p>{content}'
    body = entities.StatusBody(
        id=str(id),
        created_at=clock.iso(time_of(id)),
        in_reply_to_id=str(post.reply_to_id) if post.reply_to_id else None,
        in_reply_to_account_id=str(post.reply_to_account_id) if post.reply_to_id else None,
        sensitive=post.sensitive,
        spoiler_text=post.warning,
        visibility=VISIBILITY_NAMES[post.chosen_visibility if post.ruling else post.visibility],
        language=post.language,
        uri=url,
        url=url,
        edited_at=clock.iso(post.edited_at) if post.edited_at else None,
        content=content,
        reply_policy=AUDIENCE_NAMES[post.reply_policy],
        application=entities.StatusApplication(app.name, app.website) if app else None,
        emojis=post.emojis,
    )
    if post.attachments:
        body.media_attachments = attachment_entities(settings, post.attachments)
    if post.card:
        body.card = card_entity(settings, post.card)
    if post.ruling:
        _add_ruling(body, post, post.ruling, base_url)
    if post.mentions:
        if post.visibility <= _DIRECT:  # being mentioned opens no withheld post
            post.mentioned = tuple([id for id, _ in post.mentions])
        body.mentions = [
            entities.StatusMention(str(id), name, name, markup.profile_url(base_url, name))
            for id, name in post.mentions
        ]
    if found and (tags := tags_in(found)):
        post.tags = tuple(tags)
        body.tags = [
            entities.StatusTag(tag, markup.tag_url(base_url, tag)) for tag in tags.values()
        ]
    post.is_plain = post.visibility < _PRIVATE and not (
        post.boost_of_id or post.quote_of_id or post.poll or post.quote_policy
    )
    post.json = msgspec.json.encode(body)[:-1]


def _add_ruling(body: entities.StatusBody, post: PostView, ruling: Ruling, base_url: str) -> None:
    """In the content too, which is all that other apps show."""
    is_held = post.visibility == Visibility.HELD
    body.sensitive |= ruling.is_covered
    body.moderation = entities.StatusModeration(ruling.notice or None, is_held)
    notes = [_HELD] if is_held else []
    if notice := ruling.notice:
        html = markup.to_inline_html(notice, find_entities(notice), (), base_url)
        notes.append(f"<strong>Notice from the moderators:</strong> {html}")
    opening = "".join(f'<p class="moderation-notice">⚠️ {note}</p>' for note in notes)
    body.content = opening + body.content
