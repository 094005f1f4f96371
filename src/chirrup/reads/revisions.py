"""Every version of a post, oldest first."""

import msgspec

from chirrup.model import clock, markup
from chirrup.model.entities.accounts import Account
from chirrup.model.entities.statuses import EditedPoll, PollTitle, StatusEdit
from chirrup.model.posts import Revision
from chirrup.model.text import find_entities
from chirrup.reads.emoji import emoji_in_each
from chirrup.reads.media import attachment_entities
from chirrup.reads.scene import Scene
from chirrup.store import revisions


async def history_of(scene: Scene, post_id: int) -> list[StatusEdit]:
    post = await scene.original(post_id)
    earlier = await revisions.of_post(scene.core.db, post.id) if post.edited_at else []
    account = msgspec.json.decode(scene.accounts[post.account_id].json, type=Account)
    base_url = scene.core.settings.url
    versions = [*earlier, Revision.of(post, len(earlier))]
    emoji = await emoji_in_each(scene.core, [f"{each.text} {each.warning}" for each in versions])
    return [
        StatusEdit(
            content=markup.to_html(each.text, find_entities(each.text), each.mentions, base_url),
            spoiler_text=each.warning,
            sensitive=each.sensitive,
            created_at=clock.iso(each.written_at),
            account=account,
            emojis=emojis,
            media_attachments=attachment_entities(scene.core.settings, each.attachments),
            poll=EditedPoll([PollTitle(title) for title in each.poll.options])
            if each.poll
            else None,
        )
        for each, emojis in zip(versions, emoji, strict=True)
    ]
