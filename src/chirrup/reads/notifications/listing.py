"""Reads notifications, and decides at read time which of them the reader is shown."""

from collections.abc import Callable
from functools import lru_cache, partial
from operator import itemgetter

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import AccountView, Standing
from chirrup.model.errors import NotFound
from chirrup.model.notifications import (
    GROUPABLE,
    KIND_NAMES,
    Choice,
    Kind,
    Notification,
    created_at,
    subject_of,
)
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.reads.accounts import ACCOUNTS, of_any_standing
from chirrup.reads.moderation.notices import records_of
from chirrup.reads.paging import fill_page
from chirrup.reads.presenter import each_status_json
from chirrup.reads.scene import Scene
from chirrup.store import markers, notifying
from chirrup.store import notifications as store

REMEMBERED = 8192  # notifications kept half written: apps ask for the same page again and again

_ID: Callable[[Notification], int] = itemgetter(0)
_MENTION, _QUOTE = int(Kind.MENTION), int(Kind.QUOTE)
_OPENINGS = [
    b'{"id":"%%d","type":"%b","created_at":"%%b","group_key":"%b-%%d","account":'
    % (name.encode(), name.encode() if kind in GROUPABLE else b"ungrouped")
    for kind, name in enumerate(KIND_NAMES)
]


async def read_notifications(scene: Scene, choice: Choice, span: Span) -> Page[Notification]:
    async def select(batch: list[Notification]) -> tuple[list[Notification], list[int]]:
        kept = await shown(scene, batch)
        return kept, list(map(_ID, kept))

    candidates = partial(store.page, scene.core.db, scene.viewer.id, choice)
    return await fill_page(span, candidates, _ID, select)


async def one_notification(scene: Scene, id: int) -> Notification:
    span = Span(1, id - 1, id + 1)
    if (
        id < 2**53
        and (page := await read_notifications(scene, Choice(with_filtered=True), span)).items
    ):
        return page.items[0]
    raise NotFound


async def unread_span(scene: Scene, limit: int) -> Span:
    marker = (await markers.of(scene.core.db, scene.viewer.id)).get("notifications")
    return Span(limit, marker.last_read_id if marker else 0)


async def shown(scene: Scene, batch: list[Notification]) -> list[Notification]:
    """Those whose actor and post the reader may see, and wants to hear of. Fills the scene."""
    if not batch:
        return batch
    core, viewer = scene.core, scene.viewer
    actor_ids = {notification[2] for notification in batch}
    if avoided := actor_ids & viewer.avoiding:
        actor_ids -= avoided & viewer.blocked_by
        actor_ids -= {id for _, id in await notifying.hushed(core.db, [viewer.id], list(avoided))}
    visible = await scene.visible(list({each[3] for each in batch if each[3] > 0}))
    muted = viewer.muted_threads
    posts = {post.id: post for post in visible if (post.thread_id or post.id) not in muted}
    actors = await core.load(ACCOUNTS, actor_ids)
    if viewer.role and len(actors) < len(actor_ids):
        actors |= await _waiting_for_approval(core, batch, actor_ids.difference(actors))
    scene.accounts |= actors
    records = None
    kept = []
    for notification in batch:
        _, kind, actor_id, post_id = notification
        if actor_id not in actors:
            continue
        if post_id < 0:
            records = await records_of(scene, batch) if records is None else records
            if post_id not in records:
                continue
        elif post_id:
            post = posts.get(post_id)
            if (
                post is None
                or (kind == _MENTION and viewer.id not in post.mentioned)  # edited away
                or (kind == _QUOTE and post.quote_revoked)
            ):
                continue
        kept.append(notification)
    return kept


async def _waiting_for_approval(
    core: Core, batch: list[Notification], missing: set[int]
) -> dict[int, AccountView]:
    """No reader but staff knows of them, and staff only by their sign-up."""
    ids = missing.intersection(each[2] for each in batch if each[1] == Kind.SIGN_UP)
    found = await of_any_standing(core, ids) if ids else {}
    return {id: each for id, each in found.items() if each.standing == Standing.PENDING}


async def statuses_by_id(scene: Scene, post_ids: list[int]) -> dict[int, bytes]:
    """For posts of notifications that were shown. A 0 stands for none."""
    posts: list[PostView] = [scene.posts[id] for id in dict.fromkeys(post_ids) if id > 0]
    statuses = await each_status_json(scene, posts)
    return {post.id: status for post, status in zip(posts, statuses, strict=True)}


async def notifications_json(scene: Scene, notifications: list[Notification]) -> bytes:
    if not notifications:
        return b"[]"
    statuses = await statuses_by_id(scene, [each[3] for each in notifications])
    accounts = scene.accounts
    records = None
    parts = [b"["]
    for id, kind, actor_id, post_id in notifications:
        opening = _opening(id, kind, post_id)
        if post_id > 0:
            parts += (opening, accounts[actor_id].json, b',"status":', statuses[post_id], b"},")
        elif post_id:
            records = await records_of(scene, notifications) if records is None else records
            parts += (opening, accounts[actor_id].json, records.get(post_id, b""), b"},")
        else:
            parts += (opening, accounts[actor_id].json, b"},")
    parts[-1] = b"}]"
    return b"".join(parts)


@lru_cache(maxsize=REMEMBERED)
def _opening(id: int, kind: int, post_id: int) -> bytes:
    key = subject_of(id, post_id) if kind in GROUPABLE else id
    return _OPENINGS[kind] % (id, clock.iso(created_at(id)).encode(), key)


async def notification_json(scene: Scene, notification: Notification) -> bytes:
    return (await notifications_json(scene, [notification]))[1:-1]
