"""Accounts, and the rules for their names."""

import re
from enum import IntEnum

import msgspec

from chirrup.model.errors import Invalid
from chirrup.model.posts import Audience, Visibility

MAX_USERNAME = 30
MAX_DISPLAY_NAME = 40
MAX_NOTE = 500
MAX_FIELDS = 4
MAX_FIELD_TEXT = 255

_USERNAME = re.compile(rf"[A-Za-z0-9_]{{1,{MAX_USERNAME}}}")


class Standing(IntEnum):
    ACTIVE = 0
    PENDING = 1  # signed up, not yet approved
    SUSPENDED = 2
    DELETED = 3  # the row stays, emptied, so that nobody else takes the name
    UNCONFIRMED = 4  # signed up, and has yet to follow the link that was mailed


class Role(IntEnum):
    MEMBER = 0
    MODERATOR = 1
    ADMIN = 2


class Account(msgspec.Struct, array_like=True, gc=False):
    id: int
    username: str
    standing: Standing = Standing.ACTIVE
    role: Role = Role.MEMBER
    display_name: str = ""
    note: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    mentions: tuple[tuple[int, str], ...] = ()  # the accounts that the note and fields name
    avatar: str | None = None
    header: str | None = None
    locked: bool = False
    bot: bool = False
    discoverable: bool = True
    indexable: bool = True
    hide_collections: bool = False
    default_visibility: Visibility = Visibility.PUBLIC
    default_sensitive: bool = False
    default_language: str | None = None
    default_quote_policy: Audience = Audience.PUBLIC
    limited: bool = False  # only its followers meet its posts in feeds
    sensitized: bool = False  # all its media counts as sensitive
    disabled: bool = False  # it cannot log in, but stays visible

    @property
    def login_standing(self) -> Standing:
        return Standing.SUSPENDED if self.disabled else self.standing


class AccountView(Account):
    """An active account as it is cached: with its counts, and ready to send."""

    followers: int = 0
    json: bytes = b""


def check_username(username: str) -> None:
    if not _USERNAME.fullmatch(username):
        raise Invalid(
            f"Username must be 1 to {MAX_USERNAME} letters (a to z), numbers and underscores"
        )
