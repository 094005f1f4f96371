"""What one account has chosen about another."""

from enum import IntEnum

import msgspec

MAX_PRIVATE_NOTE = 2000


class Tie(IntEnum):
    """The schema's partial indexes name these numbers."""

    FOLLOW = 1
    REQUEST = 2
    BLOCK = 3
    MUTE = 4
    ENDORSE = 5
    DISMISS = 6  # not to be suggested again


class Relation(msgspec.Struct, array_like=True, gc=False):
    account_id: int
    kind: Tie
    target_id: int
    id: int
    hide_boosts: bool = False
    notify: bool = False  # a follow: of each new post; a mute: notifications still arrive
    languages: str | None = None  # a follow: the only ones wanted, separated by commas
    expires_at: int | None = None
