"""Cached values that are cheaper to load again than to load anew."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from chirrup.backends.caches import Cached, K, V


@dataclass(frozen=True, eq=False, kw_only=True)
class Reloadable(Cached[K, V]):
    """A cache may keep an expired value, and offer it to `reload`, which gives what `load` would.

    Most values expire because a count changed, and the rest of them need not be rendered again.
    """

    reload: Callable[[Any, list[K], Mapping[K, V]], Awaitable[Mapping[K, V]]]
