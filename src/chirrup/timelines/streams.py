"""The streams that timelines are merged from, each with its windows and its SQL."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from chirrup.backends.caches import Cached, K
from chirrup.backends.database import Reader
from chirrup.core import Core
from chirrup.model.paging import Span
from chirrup.model.windows import Window
from chirrup.store import timelines as store

# A window starts with a page or two, which keeps a first read cheap, and grows by deliveries.
_FIRST_DEPTH = 48


class Stream(NamedTuple):
    windows: Cached[Any, Window]
    query: Callable[[Reader, Sequence[Any], Span], Awaitable[list[int]]]


def _depth(core: Core) -> int:
    return min(core.settings.window_size, _FIRST_DEPTH)


def _windows(
    name: str, load: Callable[[Core, list[K]], Awaitable[dict[K, Window]]], megabytes: int
) -> Cached[K, Window]:
    return Cached(name, Window, load, megabytes, weigh=lambda window: 160 + 8 * len(window.ids))


def _stream(
    name: str, query: Callable[[Reader, Sequence[Any], Span], Awaitable[list[int]]], megabytes: int
) -> Stream:
    async def load(core: Core, keys: list[Any]) -> dict[Any, Window]:
        depth = _depth(core)
        newest = Span(depth + 1)
        return {key: Window.of_newest(await query(core.db, [key], newest), depth) for key in keys}

    return Stream(_windows(name, load, megabytes), query)


async def _load_authors(core: Core, account_ids: list[int]) -> dict[int, Window]:
    depth = _depth(core)
    ids: dict[int, list[int]] = {account_id: [] for account_id in account_ids}
    for account_id, id in await store.newest_of_each_author(core.db, account_ids, depth + 1):
        ids[account_id].append(id)
    return {key: Window.of_newest(sorted(own, reverse=True), depth) for key, own in ids.items()}


async def _query_inbox(db: Reader, readers: Sequence[int], span: Span) -> list[int]:
    """Pulled posts too: an inbox is whole when it is built, whatever the threshold has been."""
    [reader] = readers
    return await store.by_authors(db, [reader, *await store.followed_by(db, reader)], span)


async def _query_public(db: Reader, keys: Sequence[int], span: Span) -> list[int]:
    return await store.listed(db, span)


AUTHOR = Stream(_windows("author", _load_authors, megabytes=32), store.by_authors)
INBOX = _stream("inbox", _query_inbox, megabytes=32)
TAG = _stream("tag", store.by_tags, megabytes=4)
PUBLIC = _stream("public", _query_public, megabytes=1)
PUBLIC_KEYS = (0,)  # there is one public stream

# Their posts with media, for sparse feeds.
TAG_MEDIA = TAG._replace(query=store.media_by_tags)
PUBLIC_MEDIA = PUBLIC._replace(query=store.media_listed)
