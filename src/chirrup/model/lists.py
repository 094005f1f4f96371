"""Lists: timelines of some of the accounts that one follows."""

from functools import cached_property
from typing import Literal

import msgspec

from chirrup.model.viewer import Authors

MAX_LISTS = 100
MAX_TITLE = 256

# Whose answers a list shows: to anyone followed, to its members, or to nobody else.
RepliesPolicy = Literal["followed", "list", "none"]


class AccountList(msgspec.Struct, array_like=True):
    id: int
    account_id: int
    title: str
    replies_policy: RepliesPolicy = "list"
    is_exclusive: bool = False  # its members' posts stay out of home


class ListView(AccountList, dict=True):
    """A list as it is cached: with its members."""

    members: frozenset[int] = frozenset()

    @cached_property
    def authors(self) -> Authors:
        return Authors(list(self.members))
