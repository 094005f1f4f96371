"""The stream of a hashtag timeline that requires further tags, or rules some out."""

import asyncio
from collections.abc import Sequence, Set
from functools import partial

from msgspec.structs import replace

from chirrup.backends.database import Reader
from chirrup.model.paging import Span
from chirrup.store import timelines as store
from chirrup.timelines.streams import TAG, Stream

_FIRST_STRETCH = 250
_LONGEST_STRETCH = 2000  # posts of a tag that are tested before other requests get their turn


def combined_tags(required: Set[str], unwanted: Set[str], *, only_media: bool) -> Stream:
    """Its SQL gives only the posts that fit, so that the others are never loaded."""
    return Stream(TAG.windows, partial(_fitting, required, unwanted, only_media))


async def _fitting(
    required: Set[str],
    unwanted: Set[str],
    only_media: bool,
    db: Reader,
    wanted: Sequence[str],
    span: Span,
) -> list[int]:
    groups = [[tag for tag in wanted if tag not in unwanted], *([tag] for tag in required)]
    found: list[int] = []
    rest, stretch = span, _FIRST_STRETCH
    while True:
        # A post that fits is in every group, so the one that is rarest just here will do.
        parts = [await _reach(db, tags, rest, stretch, only_media) for tags in groups]
        part = max(parts, key=_width)
        others = groups.copy()
        rarest = others.pop(parts.index(part))
        found += await store.by_combined_tags(
            db, rarest, others, list(unwanted), part, only_media=only_media
        )
        if len(found) == span.limit or part == rest:
            return found
        end = part.below - 1 if span.rising else part.above + 1
        rest = rest.after(end, span.limit - len(found))
        stretch = min(4 * stretch, _LONGEST_STRETCH)
        await asyncio.sleep(0)


async def _reach(db: Reader, tags: list[str], span: Span, posts: int, only_media: bool) -> Span:
    """The start of the span, in which no tag has more than so many posts."""
    for tag in tags:
        page = replace(span, limit=posts)
        if end := await store.last_of_tag(db, tag, page, only_media=only_media):
            span = span.up_to(end)
    return span


def _width(span: Span) -> int:
    return span.below - span.above
