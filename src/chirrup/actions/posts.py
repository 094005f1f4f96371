"""Writing and deleting posts."""

import msgspec

from chirrup.actions.mentions import resolve_mentions
from chirrup.actions.publishing import is_celebrity, publish, withdraw
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.errors import Forbidden, Invalid
from chirrup.model.ids import first_id_at
from chirrup.model.lengths import check_length
from chirrup.model.oauth import digest
from chirrup.model.posts import Post, Visibility
from chirrup.model.text import count_characters, find_entities, post_length, tags_in
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import active_account
from chirrup.reads.scene import Scene
from chirrup.store import posts as store

IDEMPOTENCY_SPAN = clock.HOUR


class Draft(msgspec.Struct, kw_only=True, gc=False):
    """What an author asks to post. None takes the account's default."""

    text: str = ""
    warning: str = ""
    visibility: Visibility | None = None
    sensitive: bool | None = None
    language: str | None = None
    reply_to_id: int | None = None
    app_id: int | None = None


async def create_post(
    core: Core, viewer: Viewer, draft: Draft, idempotency_key: str | None = None
) -> int:
    """Returns the post's id. A key that was used within the hour returns that post's."""
    author = await active_account(core, viewer.id)
    text, warning = draft.text.replace("\r\n", "\n").strip(), draft.warning.strip()
    if not text:
        raise Invalid("Text can't be blank")
    entities = find_entities(text)
    length = post_length(text, entities) + count_characters(warning)
    check_length("Text", text + warning, length, core.settings.max_characters)
    sensitive = author.default_sensitive if draft.sensitive is None else draft.sensitive
    post = Post(
        id=0,
        account_id=viewer.id,
        visibility=author.default_visibility if draft.visibility is None else draft.visibility,
        text=text,
        warning=warning,
        sensitive=sensitive or bool(warning),
        language=draft.language or author.default_language,
        mentions=await resolve_mentions(core, entities),
        app_id=draft.app_id,
    )
    if draft.reply_to_id is not None:
        parent = await Scene(core, viewer).original(draft.reply_to_id)
        post.reply_to_id, post.reply_to_account_id = parent.id, parent.account_id
        post.thread_id = parent.thread_id or parent.id
    tags = tuple(tags_in(entities))

    async def work(tx: Transaction) -> int:
        post.id = tx.new_id()
        if idempotency_key:
            expired_below = first_id_at(clock.now() - IDEMPOTENCY_SPAN)
            id = await store.claim_key(
                tx, viewer.id, digest(idempotency_key), post.id, expired_below
            )
            if id != post.id:
                return id
        await publish(tx, post, tags, pulled=is_celebrity(core, author))
        return post.id

    return await core.write(viewer.id, work)


async def delete_post(core: Core, viewer: Viewer, post: Post) -> None:
    if post.account_id != viewer.id:
        raise Forbidden("Only its author can delete a post")
    await core.write(viewer.id, lambda tx: withdraw(tx, [post.id]))
