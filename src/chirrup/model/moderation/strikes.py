"""What an account is told was done to it and why, its appeal, and the log of what staff did."""

from enum import IntEnum
from typing import Literal, get_args

import msgspec

from chirrup.model import clock
from chirrup.model.ids import time_of
from chirrup.model.lengths import check_length, check_size
from chirrup.model.text import count_characters

ActionName = Literal[
    "none",
    "disable",
    "mark_statuses_as_sensitive",
    "delete_statuses",
    "sensitive",
    "silence",
    "suspend",
]
AppealName = Literal["pending", "approved", "rejected"]
ACTION_NAMES: tuple[ActionName, ...] = get_args(ActionName)

MAX_REASON = 2000
MAX_NOTICE = 300
APPEAL_SPAN = 20 * clock.DAY


class Action(IntEnum):
    """In the order of `ACTION_NAMES`, which are Mastodon's."""

    WARN = 0
    DISABLE = 1
    COVER_POST = 2
    REMOVE_POST = 3
    SENSITIZE = 4
    LIMIT = 5
    SUSPEND = 6


class Appeal(IntEnum):
    NONE = 0
    PENDING = 1
    APPROVED = 2
    REJECTED = 3


# As the audit log and the console name them.
VERBS = {
    Action.WARN: "warn",
    Action.DISABLE: "disable",
    Action.SENSITIZE: "cover",
    Action.LIMIT: "limit",
    Action.SUSPEND: "suspend",
}
# What its account is told.
HEADLINES = {
    Action.WARN: "You were warned",
    Action.DISABLE: "Your login was disabled",
    Action.COVER_POST: "Your post was marked sensitive",
    Action.REMOVE_POST: "Your post was removed",
    Action.SENSITIZE: "Your pictures and videos were marked sensitive",
    Action.LIMIT: "Your account was limited",
    Action.SUSPEND: "Your account was suspended",
}
APPEAL_NAMES: dict[Appeal, AppealName] = {
    Appeal.PENDING: "pending",
    Appeal.APPROVED: "approved",
    Appeal.REJECTED: "rejected",
}


class Strike(msgspec.Struct, array_like=True):
    id: int
    account_id: int
    action: Action
    text: str
    post_id: int = 0
    staff_id: int = 0
    undone_at: int | None = None
    appeal: Appeal = Appeal.NONE
    appeal_text: str = ""
    appealed_at: int | None = None

    @property
    def can_be_appealed(self) -> bool:
        is_recent = clock.now() < time_of(self.id) + APPEAL_SPAN
        return is_recent and not (self.appeal or self.undone_at)


class AuditEntry(msgspec.Struct, array_like=True):
    id: int
    staff_id: int
    action: str
    target_id: int = 0  # an account
    post_id: int = 0
    detail: str = ""


def checked_words(label: str, text: str, limit: int) -> str:
    """A reason or a comment, which may be left out."""
    text = text.replace("\r\n", "\n").strip()
    check_size(label, text, limit)
    check_length(label, text, count_characters(text), limit)
    return text
