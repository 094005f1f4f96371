"""Direct conversations, each shown by the newest of its posts that the reader may see."""

from functools import partial
from typing import NamedTuple

import msgspec

from chirrup.model.accounts import AccountView
from chirrup.model.errors import NotFound
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.paging import fill_gapless_page
from chirrup.reads.presenter import each_status_json
from chirrup.reads.scene import Scene
from chirrup.store import conversations as store
from chirrup.store.notifying import hushed

_FALL_BACK = 40  # how many posts of a conversation are tried, if its last is hidden


class Conversation(NamedTuple):
    id: int
    cursor: int
    last_post: PostView
    is_unread: bool


async def read_conversations(scene: Scene, span: Span) -> Page[Conversation]:
    async def select(batch: list[store.Conversation]) -> tuple[list[Conversation], list[int]]:
        kept = await _shown(scene, batch)
        return kept, [each.cursor for each in kept]

    rows = partial(store.page, scene.core.db, scene.viewer.id)
    return await fill_gapless_page(scene.core, span, rows, lambda row: row[0], select)


async def one_conversation(scene: Scene, id: int) -> Conversation:
    if found := await _shown(scene, await store.by_id(scene.core.db, scene.viewer.id, id)):
        return found[0]
    raise NotFound


async def conversation_with(scene: Scene, post_id: int) -> list[Conversation]:
    """The one that holds this post, if there is one."""
    return await _shown(scene, await store.by_post(scene.core.db, scene.viewer.id, post_id))


async def direct_timeline(scene: Scene, span: Span) -> Page[PostView]:
    async def select(ids: list[int]) -> tuple[list[PostView], list[int]]:
        posts = await _welcome(scene, ids)
        return posts, [post.id for post in posts]

    ids = partial(store.posts, scene.core.db, scene.viewer.id)
    return await fill_gapless_page(scene.core, span, ids, int, select)


async def partners(scene: Scene, conversations: list[Conversation]) -> list[list[AccountView]]:
    """Who else is in each. Apps need at least one account, so a note to oneself names oneself."""
    viewer_id = scene.viewer.id
    posts = [each.last_post for each in conversations]
    members = [dict.fromkeys((post.account_id, *post.mentioned)) for post in posts]
    accounts = await scene.core.load(ACCOUNTS, {id for ids in members for id in ids})
    return [
        [accounts[id] for id in ids if id != viewer_id and id in accounts] or [accounts[viewer_id]]
        for ids in members
    ]


async def each_conversation_json(scene: Scene, conversations: list[Conversation]) -> list[bytes]:
    others = await partners(scene, conversations)
    statuses = await each_status_json(scene, [each.last_post for each in conversations])
    return [
        msgspec.json.encode(
            {
                "id": str(conversation.id),
                "unread": conversation.is_unread,
                "accounts": [msgspec.Raw(account.json) for account in accounts],
                "last_status": msgspec.Raw(status),
            }
        )
        for conversation, accounts, status in zip(conversations, others, statuses, strict=True)
    ]


async def _shown(scene: Scene, rows: list[store.Conversation]) -> list[Conversation]:
    posts = {post.id: post for post in await _welcome(scene, [row[0] for row in rows])}
    last = {id: posts[post_id] for post_id, id, _ in rows if post_id in posts}
    if hidden := [id for _, id, _ in rows if id not in last]:
        earlier = await store.newest_posts(scene.core.db, scene.viewer.id, hidden, _FALL_BACK)
        posts = {post.id: post for post in await _welcome(scene, [id for _, id in earlier])}
        last |= {id: posts[post_id] for id, post_id in earlier if post_id in posts}
    return [
        Conversation(id, cursor, last[id], last[id].id > read_id)
        for cursor, id, read_id in rows
        if id in last
    ]


async def _welcome(scene: Scene, ids: list[int]) -> list[PostView]:
    """As with notifications, a mute may let direct posts through."""
    viewer = scene.viewer
    posts = await scene.visible(ids)
    if avoided := viewer.avoiding.intersection(post.account_id for post in posts):
        silenced = await hushed(scene.core.db, [viewer.id], list(avoided))
        return [post for post in posts if (viewer.id, post.account_id) not in silenced]
    return posts
