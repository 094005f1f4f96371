"""Checks a draft against the rules, and makes it into a post that is ready to store."""

from typing import NamedTuple

from chirrup.actions.attachments import attachments_for
from chirrup.actions.mentions import resolve_mentions
from chirrup.core import Core
from chirrup.model.accounts import AccountView
from chirrup.model.drafts import Draft
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.lengths import check_length, check_size
from chirrup.model.policy import can_quote, can_reply
from chirrup.model.posts import Audience, Post, Visibility
from chirrup.model.text import URL_LENGTH, count_characters, find_entities, post_length, tags_in
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import active_account
from chirrup.reads.scene import Scene
from chirrup.reads.viewers import VIEWERS


class Composed(NamedTuple):
    post: Post  # with no id yet
    tags: tuple[str, ...]
    author: AccountView


async def compose(core: Core, viewer: Viewer, draft: Draft) -> Composed:
    author = await active_account(core, viewer.id)
    if author.disabled:  # a scheduled post needs no login
        raise Forbidden("Your login is currently disabled")
    visibility = author.default_visibility if draft.visibility is None else draft.visibility
    quote_policy = author.default_quote_policy if draft.quote_policy is None else draft.quote_policy
    post = Post(
        id=0,
        account_id=viewer.id,
        visibility=visibility,
        sensitive=author.default_sensitive,
        language=author.default_language,
        reply_policy=draft.reply_policy or Audience.PUBLIC,
        quote_policy=quote_policy,
        poll=draft.poll.opened() if draft.poll else None,
        quote_of_id=draft.quote_of_id,
        app_id=draft.app_id,
    )
    tags = await write_content(core, post, draft)
    if draft.reply_to_id is not None:
        await _link_reply(core, viewer, post, draft.reply_to_id)
    if draft.quote_of_id is not None:
        await _link_quote(core, viewer, post, draft.quote_of_id)
    if post.visibility >= Visibility.PRIVATE:
        post.quote_policy = Audience.NOBODY
    return Composed(post, tags, author)


async def write_content(core: Core, post: Post, draft: Draft) -> tuple[str, ...]:
    """Sets the part of a post that an edit can change too. Returns its tags."""
    post.text, post.warning = draft.text.replace("\r\n", "\n").strip(), draft.warning.strip()
    if not (post.text or post.quote_of_id or draft.media_ids):
        raise Invalid("Text can't be blank")
    typed, limit = post.text + post.warning, core.settings.max_characters
    check_size("Text", typed, limit)
    entities = find_entities(post.text)
    if len(typed) + URL_LENGTH * len(entities) > limit:  # or it cannot be too long
        length = post_length(post.text, entities) + count_characters(post.warning)
        check_length("Text", typed, length, limit)
    if draft.sensitive is not None:
        post.sensitive = draft.sensitive
    post.sensitive |= bool(post.warning)
    post.language = draft.language or post.language
    post.mentions = await resolve_mentions(core, entities)
    if draft.media_ids or post.media_ids:
        post.attachments = await attachments_for(core, post, draft.media_ids, draft.captions or {})
        post.media_ids = tuple(each.id for each in post.attachments)
    return tuple(tags_in(entities))


async def _link_reply(core: Core, viewer: Viewer, post: Post, parent_id: int) -> None:
    parent = await Scene(core, viewer).original(parent_id)
    is_followed = False
    if parent.reply_policy == Audience.FOLLOWING:
        author = await core.load_one(VIEWERS, parent.account_id)
        is_followed = author is not None and viewer.id in author.following
    if not can_reply(viewer, parent, is_followed_by_author=is_followed):
        raise Forbidden("The author of this post has limited who can reply to it")
    post.reply_to_id, post.reply_to_account_id = parent.id, parent.account_id
    post.thread_id = parent.thread_id or parent.id


async def _link_quote(core: Core, viewer: Viewer, post: Post, quoted_id: int) -> None:
    quoted = await Scene(core, viewer).original(quoted_id)
    if not can_quote(viewer, quoted):
        raise Forbidden("This post cannot be quoted")
    post.quote_of_id, post.quote_of_account_id = quoted.id, quoted.account_id
    if quoted.visibility == Visibility.PRIVATE:
        post.visibility = max(post.visibility, Visibility.PRIVATE)
