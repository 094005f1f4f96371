"""Notifications, their groups, and the policy that sorts them."""

from enum import IntEnum
from typing import Literal, get_args

import msgspec

from chirrup.model import clock
from chirrup.model.ids import first_id_at, parse_id, time_of
from chirrup.model.posts import PostView

KindName = Literal[
    "mention",
    "status",
    "reblog",
    "favourite",
    "follow",
    "follow_request",
    "poll",
    "update",
    "quote",
    "quoted_update",
    "admin.sign_up",
    "admin.report",
    "moderation_warning",
]
VerdictName = Literal["accept", "filter", "drop"]

KIND_NAMES: tuple[KindName, ...] = get_args(KindName)
VERDICT_NAMES: tuple[VerdictName, ...] = get_args(VerdictName)

DAY_OF_IDS = first_id_at(clock.DAY)
SAMPLE = 8  # how many of its accounts a group names
# A notification's id is its event's, made this much coarser. So it fits a double, as it must:
# a group gives its newest id as a JSON number.
ID_SCALE = 64


class Kind(IntEnum):
    """In the order of `KIND_NAMES`."""

    MENTION = 0
    STATUS = 1
    BOOST = 2
    LIKE = 3
    FOLLOW = 4
    REQUEST = 5
    POLL = 6
    UPDATE = 7
    QUOTE = 8
    QUOTED_UPDATE = 9
    SIGN_UP = 10
    REPORT = 11
    WARNING = 12


ALL_KINDS: frozenset[int] = frozenset(Kind)
GROUPABLE: frozenset[int] = frozenset((Kind.BOOST, Kind.LIKE, Kind.FOLLOW))


class State(IntEnum):
    """The schema's partial index names these numbers."""

    SHOWN = 0
    FILTERED = 1
    DISMISSED = 2  # the row stays, so that a replay of its event finds it
    CLEARED = 3  # likewise, on behalf of all the older rows


# Its id, kind, actor and post. Plain tuples, as the store gives them: pages are long.
# In the post's place, a report or a warning has minus the id of its own record.
Notification = tuple[int, int, int, int]


def created_at(id: int) -> int:
    return time_of(id * ID_SCALE)


def subject_of(id: int, post_id: int) -> int:
    """The post, or the first id of the day. No event of the group is older."""
    return post_id or id * ID_SCALE // DAY_OF_IDS * DAY_OF_IDS


def group_key(notification: Notification, grouped: frozenset[int] = GROUPABLE) -> str:
    id, kind, _, post_id = notification
    return f"{KIND_NAMES[kind]}-{subject_of(id, post_id)}" if kind in grouped else f"ungrouped-{id}"


def parse_group_key(key: str) -> tuple[int | None, int] | None:
    """The kind and subject of a group, or no kind and the id of a lone notification."""
    name, _, number = key.partition("-")
    if (id := parse_id(number)) is None:
        return None
    if name == "ungrouped":
        return None, id
    return next(((kind, id) for kind in GROUPABLE if KIND_NAMES[kind] == name), None)


class Choice(msgspec.Struct, frozen=True, gc=False):
    """Which of an account's notifications are asked for."""

    kinds: frozenset[int] = ALL_KINDS
    actor_id: int = 0  # 0 is anyone
    with_filtered: bool = False


class Notice(msgspec.Struct, gc=False):
    """A notification that an event calls for. It may yet be held back."""

    account_id: int
    event_id: int
    kind: int
    actor_id: int
    post_id: int = 0
    post: PostView | None = None  # where it was loaded anyway: likes and boosts go without
    state: int = 0


class Verdict(IntEnum):
    """From the mildest to the strictest."""

    ACCEPT = 0
    FILTER = 1
    DROP = 2


class Policy(msgspec.Struct, array_like=True, gc=False):
    account_id: int
    for_not_following: Verdict = Verdict.ACCEPT
    for_not_followers: Verdict = Verdict.ACCEPT
    for_new_accounts: Verdict = Verdict.ACCEPT
    for_private_mentions: Verdict = Verdict.ACCEPT
    for_limited_accounts: Verdict = Verdict.FILTER


class Marker(msgspec.Struct, array_like=True, gc=False):
    """How far an account has read."""

    account_id: int
    timeline: str
    last_read_id: int
    version: int
    updated_at: int
