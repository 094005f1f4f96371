"""Notifications, their groups, and the policy that sorts them."""

from enum import IntEnum
from typing import Literal, get_args

import msgspec

from chirrup.model import clock
from chirrup.model.ids import first_id_at, parse_id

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
]
VerdictName = Literal["accept", "filter", "drop"]
Timeline = Literal["home", "notifications"]

KIND_NAMES: tuple[KindName, ...] = get_args(KindName)
VERDICT_NAMES: tuple[VerdictName, ...] = get_args(VerdictName)

DAY_OF_IDS = first_id_at(clock.DAY)
SAMPLE = 8  # how many of its accounts a group names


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


GROUPABLE = frozenset((Kind.BOOST, Kind.LIKE, Kind.FOLLOW, Kind.SIGN_UP))


class State(IntEnum):
    """The schema's partial index names these numbers."""

    SHOWN = 0
    FILTERED = 1
    DISMISSED = 2  # the row stays, so that a replay of its event finds it
    CLEARED = 3  # likewise, on behalf of all the older rows


# Its id, kind, actor and post. Plain tuples, as the store gives them: pages are long.
Notification = tuple[int, int, int, int]
# A kind, and the post or else the day that its notifications share.
Group = tuple[int, int]


def subject_of(id: int, post_id: int) -> int:
    """An id that no notification of the group is below."""
    return post_id or id - id % DAY_OF_IDS


def group_key(notification: Notification, grouped: frozenset[int] = GROUPABLE) -> str:
    id, kind, _, post_id = notification
    return f"{KIND_NAMES[kind]}-{subject_of(id, post_id)}" if kind in grouped else f"ungrouped-{id}"


def parse_group_key(key: str) -> tuple[Kind | None, int] | None:
    """The kind and subject of a group, or no kind and the id of a lone notification."""
    name, _, number = key.partition("-")
    if (id := parse_id(number)) is None:
        return None
    if name == "ungrouped":
        return None, id
    return next(((kind, id) for kind in GROUPABLE if KIND_NAMES[kind] == name), None)


class Notice(msgspec.Struct, gc=False):
    """A notification that an event calls for. It may yet be held back."""

    account_id: int
    event_id: int
    kind: int
    actor_id: int
    post_id: int = 0
    state: int = State.SHOWN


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
