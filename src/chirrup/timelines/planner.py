"""Finds the next ids of a timeline: exactly those that plain SQL would, mostly without it.

Push, pull and hybrid are this one plan. They differ only in whether there is an inbox, and in
which authors the activity filter names.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from chirrup import metrics
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.events.base import CacheKey
from chirrup.model.ids import MAX_ID, time_of
from chirrup.model.paging import Span
from chirrup.model.viewer import Authors
from chirrup.model.windows import Window
from chirrup.timelines.recollection import recollection_of
from chirrup.timelines.streams import AUTHOR, INBOX, Stream

# Past this many authors with posts in reach, one query is cheaper than their windows.
_MOST_PULLED = 250
# A replica in use is at most seconds behind, so it has every post this old. Policy runs later.
_SETTLED = 5 * clock.MINUTE


class Feed(msgspec.Struct, gc=False):
    """Where a timeline's candidates come from."""

    streams: Sequence[tuple[Stream, Sequence[CacheKey]]] = ()  # always read
    authors: Authors | None = None  # read only if they posted in the span
    inbox_of: int | None = None  # the reader to whom those authors' posts are pushed
    is_sparse: bool = False  # few posts of its windows fit, so it reads only its streams' SQL


async def next_ids(core: Core, feed: Feed, span: Span) -> list[int]:
    """In the span's order. Fewer than its limit means that the span holds no more."""
    if core.caches.is_down or feed.is_sparse:
        return await _from_sql(core, feed, span)  # one query, not one for each window
    ids, floor = await _from_windows(core, feed, span)
    if floor <= span.above:
        return ids
    if span.rising:
        return await _from_sql(core, feed, span)
    if len(ids) < span.limit:
        rest = Span(span.limit - len(ids), span.above, min(span.below, floor + 1))
        ids += await _from_sql(core, feed, rest)
    return ids


async def _from_windows(core: Core, feed: Feed, span: Span) -> tuple[list[int], int]:
    """Ids, and the floor above which they are exact."""
    windows: list[Window] = []
    for stream, keys in feed.streams:
        windows += (await core.load(stream.windows, keys)).values()
    if feed.authors is None:
        return _merge(windows, span, 0)

    if feed.inbox_of is not None and core.celebrity_threshold > 0:
        windows += (await core.load(INBOX.windows, (feed.inbox_of,))).values()
        heads = await core.activity.heads(feed.authors, pulled_only=True)
        return await _pull(core, feed.authors, heads, span, windows)
    return await _pull_since_last_time(core, feed.authors, span, windows)


async def _pull_since_last_time(
    core: Core, authors: Authors, span: Span, windows: list[Window]
) -> tuple[list[int], int]:
    """The last merge serves as an inbox that needs no deliveries: only news is pulled."""
    activity = core.activity
    settled, heads = activity.settled, await activity.heads(authors, pulled_only=False)
    if span.rising or not settled:
        return await _pull(core, authors, heads, span, windows)
    last = recollection_of(activity, authors)
    through, covered = min(settled, span.below - 1), 0
    if last.merged and bisect_left(last.merged.ids, span.below) >= span.limit:
        windows.append(last.merged)
        covered = last.through if last.through < span.below - 1 else MAX_ID
    ids, floor = await _pull(core, authors, heads, span, windows, covered)
    if len(ids) == span.limit and through > covered:
        last.note_page(ids, through)
    return ids, floor


async def _pull(
    core: Core,
    authors: Authors,
    heads: NDArray[np.int64],
    span: Span,
    windows: list[Window],
    covered_through: int = 0,
) -> tuple[list[int], int]:
    """Adds the authors' posts to what the windows hold, which is all of those up to an id."""
    # An author whose newest post is at or below this has nothing to add to the page.
    out_of_reach = max(span.above, covered_through)
    known: list[int] = []
    known_floor = 0
    if windows:
        known, known_floor = _merge(windows, span, 0)
        is_full = len(known) == span.limit and not span.rising
        out_of_reach = max(out_of_reach, known[-1] if is_full else known_floor)
        if not len(heads) or heads.item(heads.argmax()) <= out_of_reach:
            return known, known_floor

    wanted = len(heads) if span.rising else span.limit
    while True:
        unread_head = max(out_of_reach, _head_after(heads, span.below, wanted))
        chosen = authors.ids[heads > unread_head].tolist()
        if len(chosen) > _MOST_PULLED:
            return [], span.below
        pulled = await core.load(AUTHOR.windows, chosen)
        is_complete = unread_head == out_of_reach
        floor = known_floor if is_complete else max(known_floor, unread_head)
        ids, floor = _merge(list(pulled.values()), span, floor, known)
        # A head is only an upper bound, so the page can come up short while authors remain.
        if is_complete or len(ids) == span.limit or floor > unread_head:
            return ids, floor
        wanted *= 4


def _head_after(heads: NDArray[np.int64], below: int, count: int) -> int:
    """The highest head that is lower than the `count` highest under `below`; 0 if none is."""
    if count >= len(heads):
        return 0
    ranked = heads.copy()
    ranked.sort()
    last = int(ranked.searchsorted(below)) - count
    if last > 0 and ranked.item(last - 1) == ranked.item(last):
        last = int(ranked.searchsorted(ranked.item(last)))
    return int(ranked.item(last - 1)) if last > 0 else 0


def _merge(
    windows: Sequence[Window], span: Span, floor: int, known: Sequence[int] = ()
) -> tuple[list[int], int]:
    """A merge is exact only above the highest floor, so it stops there.

    `known` is an earlier merge over the same span, to be taken in.
    """
    for window in windows:
        if window.floor > floor:
            floor = window.floor
    above, below, limit = max(floor, span.above), span.below, span.limit
    found = [id for id in known if id > above] if known else []
    if len(found) == limit and not span.rising:
        above = found[-1]
    for window in windows:
        ids = window.ids
        if not ids or (newest := ids[-1]) <= above:
            continue
        start = bisect_right(ids, above)
        end = len(ids) if newest < below else bisect_left(ids, below, start)
        if end - start > limit:
            if span.rising:
                end = start + limit
            else:
                start = end - limit
                above = ids[start]  # this window alone fills the page down to here
        found += ids[start:end]
    if len(windows) == 1 and not known:
        return found if span.rising else found[::-1], floor
    return _first(found, span), floor


async def _from_sql(core: Core, feed: Feed, span: Span) -> list[int]:
    metrics.PAGES_FROM_SQL.inc()
    streams = list(feed.streams)
    if feed.authors is not None:
        streams.append((AUTHOR, feed.authors.ids.tolist()))
    found: list[int] = []
    for stream, keys in streams:
        found += await _distinct(core, stream, keys, span)
    return _first(found, span)


async def _distinct(core: Core, stream: Stream, keys: Sequence[CacheKey], span: Span) -> set[int]:
    """One post can be in several of a stream's keys, and would take up several rows."""
    # An edit can add an old post to a tag's stream, but never to an author's.
    is_settled = stream.windows is AUTHOR.windows and time_of(span.below) < clock.now() - _SETTLED
    db = core.db.replica if is_settled else core.db
    found: set[int] = set()
    while True:
        ids = await stream.query(db, keys, span)
        found.update(ids)
        if len(ids) < span.limit or len(found) >= span.limit:
            return found
        span = span.after(ids[-1], span.limit)


def _first(ids: Iterable[int], span: Span) -> list[int]:
    return sorted(set(ids), reverse=not span.rising)[: span.limit]
