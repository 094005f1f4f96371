"""The reader: everything about an account that decides what it is shown."""

from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from chirrup.model.accounts import Role, Standing
from chirrup.model.filters import Filters


class Authors:
    """The accounts whose posts a timeline merges."""

    __slots__ = ("ids", "memo")

    def __init__(self, ids: list[int]) -> None:
        self.ids: NDArray[np.int64] = np.array(sorted(ids), dtype=np.int64)
        self.memo: object = None  # the activity filter's own notes on these ids


class Viewer(msgspec.Struct, array_like=True, dict=True):
    id: int
    standing: Standing = Standing.ACTIVE
    role: Role = Role.MEMBER
    following: frozenset[int] = frozenset()
    blocking: frozenset[int] = frozenset()
    blocked_by: frozenset[int] = frozenset()
    muting: frozenset[int] = frozenset()
    hiding_boosts: frozenset[int] = frozenset()
    languages: dict[int, tuple[str, ...]] = {}  # of followed accounts, where chosen
    muted_threads: frozenset[int] = frozenset()
    filters: Filters | None = None

    @cached_property
    def avoiding(self) -> frozenset[int]:
        """The accounts that appear in none of this reader's feeds."""
        return self.blocking | self.blocked_by | self.muting

    @cached_property
    def home_authors(self) -> Authors:
        return Authors([self.id, *self.following])


class RecentMarks(msgspec.Struct, array_like=True, gc=False):
    """A reader's marks on every post above the floor, as the bits of `Mark`."""

    floor: int
    on_post: dict[int, int]


ANONYMOUS = Viewer(0)
