"""Filters narrow the pool of the followed accounts' posts; sources pick candidates from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.viewer import Viewer
from chirrup.ranking.rows import Indexes, Rows, popularity
from chirrup.ranking.taste import Taste

_POSTS_PER_FRIEND = 3
_NOTHING = np.zeros(0, np.intp)


class Asking(NamedTuple):
    viewer: Viewer
    taste: Taste
    now: int
    read_up_to: int = 0  # the id at the reader's marker


Filter = Callable[[Rows, Asking], Indexes]  # the rows to leave out
Source = Callable[[Rows, Asking], Indexes]


def replies_to_strangers(pool: Rows, asking: Asking) -> Indexes:
    """Policy would drop them from each page. Here they are kept from taking others' places."""
    replies: Indexes = pool["answers"].nonzero()[0]
    if not len(replies):
        return replies
    answered = pool["answers"].take(replies)
    known = asking.viewer.home_authors.ids
    return replies.compress(known.take(known.searchsorted(answered), mode="clip") != answered)


def hidden_boosts(pool: Rows, asking: Asking) -> Indexes:
    if not (hiding := asking.viewer.hiding_boosts):
        return _NOTHING
    return np.flatnonzero((pool["subject"] != pool["id"]) & np.isin(pool["author"], list(hiding)))


def already_read(pool: Rows, asking: Asking) -> Indexes:
    """Without a marker, the last day counts as unread."""
    marker = asking.read_up_to or first_id_at(asking.now - clock.DAY)
    return np.flatnonzero(pool["id"] <= marker)


def newest(count: int) -> Source:
    return lambda pool, asking: _highest(pool["id"], count)


def from_friends(count: int, days: int) -> Source:
    """The last few posts of those closest to the reader, however much others wrote since."""

    def source(pool: Rows, asking: Asking) -> Indexes:
        if not asking.taste.has_friends:
            return _NOTHING
        recent = _within(pool, asking, days)
        recent = recent[pool["place"][recent] < _POSTS_PER_FRIEND]
        ties = asking.taste.ties(pool["author"][recent])
        return _best(recent, ties.closeness + ties.nudge - 1, count)

    return source


def popular(count: int, days: int) -> Source:
    def source(pool: Rows, asking: Asking) -> Indexes:
        recent = _within(pool, asking, days)
        counts = (pool[name][recent] for name in ("likes", "boosts", "replies"))
        return _best(recent, popularity(*counts), count)

    return source


def from_each_author(count: int) -> Source:
    """The newest post of each, beginning with those who have written the least."""

    def source(pool: Rows, asking: Asking) -> Indexes:
        heads = np.flatnonzero(pool["place"] == 0)
        return _best(heads, 1 / pool["posts"][heads], count)

    return source


def _within(pool: Rows, asking: Asking, days: int) -> Indexes:
    return (pool["id"] > first_id_at(asking.now - days * clock.DAY)).nonzero()[0]


def _best(indexes: Indexes, merits: NDArray[Any], count: int) -> Indexes:
    """Only those that have any merit."""
    worthy = (merits > 0).nonzero()[0]
    if len(worthy) > count:
        worthy = _highest(merits, count)
    return indexes.take(worthy)


def _highest(values: NDArray[Any], count: int) -> Indexes:
    if len(values) <= count:
        return np.arange(len(values))
    return values.argpartition(-count)[-count:]
