"""Hashtags with their recent use, and those that an account follows or features."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from functools import lru_cache, partial
from operator import attrgetter

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model import clock, markup
from chirrup.model.entities.tags import FeaturedTag, Tag, TagHistory
from chirrup.model.errors import NotFound
from chirrup.model.ids import first_id_at, time_of
from chirrup.model.paging import Page, Span
from chirrup.model.tags import HISTORY_DAYS, MOST_CHOSEN, ChosenTag, TagUse, tag_name
from chirrup.model.text import find_entities, tag_key, tags_in
from chirrup.model.trends import TrendKind
from chirrup.model.viewer import ANONYMOUS, Viewer
from chirrup.reads.accounts import active_account
from chirrup.reads.paging import fill_page
from chirrup.store import tags as store
from chirrup.store import trend_uses

DailyUse = dict[int, tuple[int, int]]  # posts and authors, by the day since the epoch

# A tag with more posts than this in its history is counted once a minute, not on every request.
_BUSY = 50
# Of one with more than this, that is so for today only. Its earlier days are counted once an hour.
_VERY_BUSY = 2000
_MOST_SUGGESTED = 10


async def tag_named(core: Core, viewer: Viewer, given: str) -> Tag:
    """Every hashtag exists, used or not."""
    if (name := tag_name(given)) is None:
        raise NotFound
    [tag] = await describe(core, viewer, {tag_key(name): name})
    return tag


async def describe(core: Core, viewer: Viewer, names: Mapping[str, str]) -> list[Tag]:
    """`names` has each tag's key, and a spelling for a tag that no public post has spelled."""
    if not names:
        return []
    floor = history_floor()
    rows = await store.overview(core.db, list(names), floor, _BUSY)
    spelled = {key: _spellings(text).get(key) for key, text, _ in rows if text}
    minute = clock.now() // clock.MINUTE
    busy = await core.load(_BUSY_TAGS, [f"{minute} {key}" for key, _, is_busy in rows if is_busy])
    use = await _count(core, [key for key, text, is_busy in rows if text and not is_busy], floor)
    use |= {key.partition(" ")[2]: days for key, days in busy.items()}
    tags = []
    for key, given in names.items():
        name = spelled.get(key) or given
        history = history_of(use.get(key))
        tags.append(Tag(key, name, markup.tag_url(core.settings.url, name), history))
    return await _for_reader(core, viewer, tags)


async def describe_lately(core: Core, viewer: Viewer, keys: list[str]) -> list[Tag]:
    """With spellings and histories that may be a minute old, at a fraction of the cost."""
    minute = clock.now() // clock.MINUTE
    timed = [f"{minute} {key}" for key in keys]
    shared = await core.load(_LATELY, timed)
    return await _for_reader(core, viewer, [copy(shared[key]) for key in timed])


async def _for_reader(core: Core, viewer: Viewer, tags: list[Tag]) -> list[Tag]:
    if viewer.id:
        featured = await store.chosen_keys(core.db, viewer.id, TagUse.FEATURE)
        for tag in tags:
            tag.following, tag.featuring = tag.id in viewer.followed_tags, tag.id in featured
    return tags


async def followed_tags(core: Core, viewer: Viewer, span: Span) -> Page[Tag]:
    async def select(chosen: list[ChosenTag]) -> tuple[list[Tag], list[int]]:
        tags = await describe(core, viewer, {each.tag: each.name for each in chosen})
        return tags, [each.id for each in chosen]

    chosen = partial(store.chosen, core.db, viewer.id, TagUse.FOLLOW)
    return await fill_page(span, chosen, attrgetter("id"), select)


async def featured_tags(core: Core, viewer: Viewer, account_id: int) -> list[FeaturedTag]:
    """The most used first. They count public posts only, also for their owner."""
    await active_account(core, account_id)
    if account_id in viewer.blocked_by:
        return []
    chosen = await chosen_to_feature(core, account_id)
    counts: dict[str, int] = defaultdict(int)
    last_days = {}
    for key, count, newest in await store.use_by(core.db, account_id, [c.tag for c in chosen]):
        counts[key], last_days[key] = count, clock.iso_date(time_of(newest))
    url = partial(markup.tag_url, core.settings.url)
    return [
        FeaturedTag(
            str(each.id), each.name, url(each.name), str(counts[each.tag]), last_days.get(each.tag)
        )
        for each in sorted(chosen, key=lambda each: -counts[each.tag])
    ]


async def chosen_to_feature(core: Core, account_id: int) -> list[ChosenTag]:
    span = Span(MOST_CHOSEN[TagUse.FEATURE])
    return await store.chosen(core.db, account_id, TagUse.FEATURE, span)


async def tags_to_feature(core: Core, viewer: Viewer) -> list[Tag]:
    """The reader's most used, of those not featured yet."""
    limit = _MOST_SUGGESTED + MOST_CHOSEN[TagUse.FEATURE]
    featured = await store.chosen_keys(core.db, viewer.id, TagUse.FEATURE)
    keys = [
        key for key in await store.most_used_by(core.db, viewer.id, limit) if key not in featured
    ]
    return await describe(core, viewer, {key: key for key in keys[:_MOST_SUGGESTED]})


def _spellings(text: str) -> dict[str, str]:
    return tags_in(find_entities(text))


def history_floor() -> int:
    first_day = clock.now() // clock.DAY - HISTORY_DAYS + 1
    return first_id_at(first_day * clock.DAY) - 1


def history_of(use: DailyUse | None) -> list[TagHistory]:
    today = clock.now() // clock.DAY
    if not use:
        return _empty_history(today)
    return [
        TagHistory(unused.day, *map(str, use[today - age])) if today - age in use else unused
        for age, unused in enumerate(_empty_history(today))
    ]


@lru_cache(maxsize=1)
def _empty_history(today: int) -> list[TagHistory]:
    starts = [(today - age) * clock.DAY // clock.SECOND for age in range(HISTORY_DAYS)]
    return [TagHistory(str(start), "0", "0") for start in starts]


async def _count(core: Core, keys: list[str], above: int) -> dict[str, DailyUse]:
    use: dict[str, DailyUse] = {}
    if keys:
        rows = await trend_uses.daily(core.db, TrendKind.TAG, keys, above)
        for key, day, posts, authors in rows:
            use.setdefault(str(key), {})[day] = (posts, authors)
    return use


async def _load_busy(core: Core, keys: list[str]) -> dict[str, DailyUse]:
    hour, today = clock.now() // clock.HOUR, clock.now() // clock.DAY
    tags = {key: key.partition(" ")[2] for key in keys}
    rows = await store.overview(core.db, list(tags.values()), history_floor(), _VERY_BUSY)
    very_busy = {tag for tag, _, is_very_busy in rows if is_very_busy}
    use = await _count(
        core, [tag for tag in tags.values() if tag not in very_busy], history_floor()
    )
    for tag in very_busy:
        week = await core.load_one(_WEEKS, f"{hour} {tag}") or {}
        lately = await _count(core, [tag], first_id_at(today * clock.DAY) - 1)
        use[tag] = {day: week[day] for day in week if day < today} | lately.get(tag, {})
        await asyncio.sleep(0)  # so that requests wait for one tag at most
    return {key: use.get(tag, {}) for key, tag in tags.items()}


async def _load_weeks(core: Core, keys: list[str]) -> dict[str, DailyUse]:
    tags = {key: key.partition(" ")[2] for key in keys}
    use = await _count(core, list(tags.values()), history_floor())
    return {key: use.get(tag, {}) for key, tag in tags.items()}


async def _load_lately(core: Core, keys: list[str]) -> dict[str, Tag]:
    tags = [key.partition(" ")[2] for key in keys]
    described = await describe(core, ANONYMOUS, dict(zip(tags, tags, strict=True)))
    return dict(zip(keys, described, strict=True))


# Each is keyed by a time and the tag: the hour for weeks, and otherwise the minute.
_WEEKS = Cached("tag_weeks", DailyUse, _load_weeks, megabytes=1, weigh=lambda use: 1000)
_LATELY = Cached("tag_lately", Tag, _load_lately, megabytes=4, weigh=lambda tag: 800)
_BUSY_TAGS = Cached("tag_use", DailyUse, _load_busy, megabytes=1, weigh=lambda use: 1000)
