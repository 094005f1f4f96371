"""Fills pages. Policy runs after ids are read, so reading goes on until the page is full."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from chirrup.core import Core
from chirrup.model.accounts import AccountView
from chirrup.model.feed_rules import FeedRule
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.scene import Scene

C = TypeVar("C")
T = TypeVar("T")
# Reads a span's pairs of a cursor and the id that it stands for.
Pairs = Callable[[Span], Awaitable[list[tuple[int, int]]]]

_LARGEST_BATCH = 400


async def fill_page(
    span: Span,
    candidates: Callable[[Span], Awaitable[list[C]]],
    cursor_of: Callable[[C], int],
    select: Callable[[list[C]], Awaitable[tuple[list[T], list[int]]]],
) -> Page[T]:
    """`select` gives the items that pass, in the candidates' order, and their cursors."""
    limit = span.limit
    batch = await candidates(span)
    items, cursors = await select(batch)
    read = len(batch)
    while len(items) < limit and len(batch) == span.limit:
        # Enough for the rest of the page, if as many are hidden as were so far.
        missing = limit - len(items)
        size = missing + 2 * missing * (read - len(items)) // (len(items) + 1) + 1
        if read > 2 * limit:
            await asyncio.sleep(0)  # a long run of hidden items must not hold up other requests
        span = span.after(cursor_of(batch[-1]), min(size, 2 * read, _LARGEST_BATCH))
        batch = await candidates(span)
        more_items, more_cursors = await select(batch)
        read += len(batch)
        items += more_items
        cursors += more_cursors
    is_last = len(items) < limit and not span.rising
    del items[limit:], cursors[limit:]
    if span.rising:
        items.reverse()
        cursors.reverse()
    return Page(items, cursors, is_last)


async def fill_gapless_page(
    core: Core,
    span: Span,
    candidates: Callable[[Span], Awaitable[list[C]]],
    cursor_of: Callable[[C], int],
    select: Callable[[list[C]], Awaitable[tuple[list[T], list[int]]]],
) -> Page[T]:
    """Where cursors are posts' ids. A client polls from the top, so none may turn up below that."""
    activity = core.activity
    horizon = await activity.horizon(polling=span.above > 0)
    if horizon < span.below:
        span = Span(span.limit, span.above, horizon + 1, span.rising)
    page = await fill_page(span, candidates, cursor_of, select)
    top = page.cursors[0] if page.cursors and not span.above else 0
    if top > activity.settled and await activity.wait_for_earlier(top):
        span = Span(span.limit, 0, top + 1, span.rising)
        return await fill_page(span, candidates, cursor_of, select)
    return page


async def page_of_accounts(
    core: Core, span: Span, pairs: Pairs, leaving_out: frozenset[int] = frozenset()
) -> Page[AccountView]:
    async def select(batch: list[tuple[int, int]]) -> tuple[list[AccountView], list[int]]:
        accounts = await core.load(ACCOUNTS, [id for _, id in batch if id not in leaving_out])
        return _found(batch, accounts)

    return await fill_page(span, pairs, _cursor, select)


async def page_of_posts(
    scene: Scene, span: Span, pairs: Pairs, rule: FeedRule | None = None
) -> Page[PostView]:
    async def select(batch: list[tuple[int, int]]) -> tuple[list[PostView], list[int]]:
        posts = await scene.visible([id for _, id in batch], rule)
        return _found(batch, {post.id: post for post in posts})

    return await fill_page(span, pairs, _cursor, select)


def _cursor(pair: tuple[int, int]) -> int:
    return pair[0]


def _found(batch: Sequence[tuple[int, int]], items: dict[int, T]) -> tuple[list[T], list[int]]:
    kept = [(cursor, id) for cursor, id in batch if id in items]
    return [items[id] for _, id in kept], [cursor for cursor, _ in kept]
