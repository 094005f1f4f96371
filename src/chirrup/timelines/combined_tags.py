"""The stream of a hashtag timeline that requires further tags, or rules some out."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence, Set
from functools import partial

from chirrup.backends.database import Reader
from chirrup.model.paging import Span
from chirrup.store import timelines as store
from chirrup.timelines.streams import TAG, Stream

_MOST_SIFTED = 500  # ids, before other requests get their turn


def combined_tags(required: Set[str], unwanted: Set[str], *, only_media: bool) -> Stream:
    """Below the windows it gives only the posts that fit, so that the others are never loaded."""
    return Stream(TAG.windows, partial(_fitting, required, unwanted, only_media))


async def _fitting(
    required: Set[str],
    unwanted: Set[str],
    only_media: bool,
    db: Reader,
    wanted: Sequence[str],
    span: Span,
) -> list[int]:
    query = store.media_by_tags if only_media else store.by_tags
    groups = [[tag for tag in wanted if tag not in unwanted], *([tag] for tag in required)]
    named = [*{*wanted, *required, *unwanted}]
    found: list[int] = []
    part = span
    while True:
        ids = _furthest([await query(db, tags, part) for tags in groups], part)
        tags_of = defaultdict(set)
        for tag, id in await store.tags_among(db, named, ids):
            tags_of[id].add(tag)
        found += [
            id
            for id in dict.fromkeys(ids)
            if required <= tags_of[id]
            and not tags_of[id].isdisjoint(wanted)
            and tags_of[id].isdisjoint(unwanted)
        ]
        if len(found) >= span.limit or len(ids) < part.limit:
            return found[: span.limit]
        part = part.after(ids[-1], min(4 * part.limit, _MOST_SIFTED))
        await asyncio.sleep(0)


def _furthest(pages: list[list[int]], span: Span) -> list[int]:
    """A post that fits is in every group, so the rarest group's page will do."""
    if short := [page for page in pages if len(page) < span.limit]:
        return min(short, key=len)
    return (max if span.rising else min)(pages, key=lambda page: page[-1])
