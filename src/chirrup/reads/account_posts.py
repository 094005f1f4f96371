"""The posts on an account's page."""

import asyncio
from collections.abc import Sequence
from functools import partial

import msgspec

from chirrup.backends.database import Reader
from chirrup.model.paging import Page, Span
from chirrup.model.posts import Mark, PostView, Visibility
from chirrup.model.text import tag_key
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import active_account
from chirrup.reads.feeds import read_feed
from chirrup.reads.scene import Scene
from chirrup.store import marks
from chirrup.store.account_posts import Sieve, sift
from chirrup.timelines.planner import Feed
from chirrup.timelines.streams import AUTHOR, Stream

MAX_PINS = 5
_MOST_SIFTED = 1000  # rows, before other requests get their turn


class Choice(msgspec.Struct, frozen=True):
    """Which of the account's posts are wanted."""

    exclude_replies: bool = False
    exclude_boosts: bool = False
    only_media: bool = False
    tagged: str | None = None
    pinned: bool = False


_EVERYTHING = Choice()


async def account_timeline(
    scene: Scene, account_id: int, span: Span, choice: Choice
) -> Page[PostView]:
    await active_account(scene.core, account_id)
    if account_id in scene.viewer.blocked_by:
        return Page([], [], is_last=True)
    scene.sought = account_id
    rule = _has_welcome_original if choice == _EVERYTHING else partial(_is_chosen, choice)
    if choice.pinned:
        pins = await marks.by_account(scene.core.db, account_id, Mark.PIN, Span(MAX_PINS))
        ids = [id for _, id in pins if span.above < id < span.below]
        return Page((await scene.visible(ids, rule))[: span.limit], [], is_last=True)
    stream = Stream(AUTHOR.windows, partial(_sifted_ids, scene.viewer, choice))
    feed = Feed([(stream, (account_id,))], is_sparse=choice.only_media)
    return await read_feed(scene, feed, rule, span)


async def _sifted_ids(
    viewer: Viewer, choice: Choice, db: Reader, account_ids: Sequence[int], span: Span
) -> list[int]:
    """Below the window, so that a long run of hidden or unwanted posts is never loaded."""
    [account_id] = account_ids
    narrowest = Visibility.PRIVATE if account_id in viewer.following else Visibility.UNLISTED
    sieve = Sieve(
        viewer.id,
        Visibility.HELD if account_id == viewer.id else narrowest,
        choice.exclude_boosts,
        choice.exclude_replies,
        choice.only_media,
        tag_key(choice.tagged) if choice.tagged else None,
    )
    found: list[int] = []
    part = span
    while True:
        rows = await sift(db, account_id, sieve, part)
        found += [id for id, passes in rows if passes]
        if len(found) >= span.limit or len(rows) < part.limit:
            return found[: span.limit]
        part = part.after(rows[-1][0], min(4 * part.limit, _MOST_SIFTED))
        await asyncio.sleep(0)


def _has_welcome_original(viewer: Viewer, post: PostView, original: PostView | None) -> bool:
    """Whoever opens a muted account's page wants its posts, but not others that they avoid."""
    return (
        original is None
        or original.account_id == post.account_id
        or original.account_id not in viewer.avoiding
    )


def _is_chosen(choice: Choice, viewer: Viewer, post: PostView, original: PostView | None) -> bool:
    return not (
        (choice.exclude_boosts and original)
        or (choice.exclude_replies and post.reply_to_account_id not in (None, post.account_id))
        or (choice.only_media and not post.media_ids)
        or (choice.tagged and tag_key(choice.tagged) not in post.tags)
    ) and _has_welcome_original(viewer, post, original)
