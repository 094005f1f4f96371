"""Which slices there are, and which of them are due to be replaced."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import msgspec
from msgspec.structs import replace

from chirrup.backends.caches import Cached
from chirrup.backends.database import Transaction
from chirrup.backends.search import SearchIndex
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.model.search import Part, Slice
from chirrup.store import search as store

CONSUMER = "search"
HOT_SPAN = 7 * clock.DAY
MOST_HOT = 4  # on a busy server, slices turn cold sooner
PURGE_DELAY = 7 * clock.DAY


class Layout(msgspec.Struct, frozen=True, array_like=True):
    slices: list[Slice]
    languages: tuple[str, ...]


async def _load(core: Core, keys: list[int]) -> dict[int, Layout]:
    slices = await store.slices(core.db)
    languages = {language for each in slices for language in each.languages.split()}
    return {0: Layout(slices, tuple(sorted(languages)))}


LAYOUT = Cached(
    "search_layout", Layout, _load, megabytes=1, weigh=lambda layout: 300 * len(layout.slices)
)


def new_name() -> str:
    return secrets.token_hex(6)


def spelled(languages: Iterable[str]) -> str:
    return " ".join(sorted(languages))


async def save(tx: Transaction, slice: Slice) -> None:
    await store.save_slice(tx, slice)
    tx.expire(LAYOUT, 0)


async def note_gaps(tx: Transaction, first_id: int = 0, last_id: int = MAX_ID) -> None:
    """Has this span of posts indexed again from SQL. For changes that the log does not tell of."""
    for each in await store.locked_slices(tx) or [Slice(0, new_name())]:
        if each.first_id <= last_id and first_id < each.below:
            await save(tx, replace(each, gaps=each.gaps + 1))


def parts_between(slices: Sequence[Slice], above: int, below: int) -> list[Part]:
    """A slice with gaps is replaced from its new end, so it may hold posts that are another's."""
    if not above and below == MAX_ID:  # as for most searches, at a third of the cost
        return [Part(each.name, 0, each.below if each.gaps else MAX_ID) for each in slices]
    return [
        Part(
            each.name,
            above if above >= each.first_id else 0,
            min(below, each.below) if each.gaps or below < each.below else MAX_ID,
        )
        for each in slices
        if each.first_id < below and above + 1 < below and above + 1 < each.below
    ]


def is_cold(slices: Sequence[Slice], place: int) -> bool:
    return place >= MOST_HOT or slices[place].below <= first_id_at(clock.now() - HOT_SPAN)


def due(slices: Sequence[Slice], sizes: Mapping[str, int], index: SearchIndex) -> list[Slice]:
    """The neighbours to replace next, from new to old."""
    for has_gaps, neighbours in groupby(slices, lambda each: each.gaps > 0):
        if has_gaps:
            return list(neighbours)
    now = clock.now()
    overdue = [each for each in slices if each.purge_at is not None and each.purge_at <= now]
    return _mergeable(slices, sizes, index) or overdue[:1]


def _mergeable(
    slices: Sequence[Slice], sizes: Mapping[str, int], index: SearchIndex
) -> list[Slice]:
    """Small cold slices wait until they fill a large one, so that a post is merged once."""
    run: list[Slice] = []
    for place in reversed(range(len(slices))):
        if not is_cold(slices, place):
            break
        is_small = sizes[slices[place].name] <= index.large_slice // 2
        run = [slices[place], *run] if is_small else []
        if sum(max(sizes[each.name], index.small_slice) for each in run) >= index.large_slice:
            return run
    return []
