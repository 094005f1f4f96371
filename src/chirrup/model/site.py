"""What the server says about itself: rules, documents and figures."""

from enum import StrEnum

from msgspec import Struct

from chirrup.model import clock

MAX_RULES = 100
MAX_RULE = 1000
MAX_DOCUMENT = 100_000
WEEK = 7 * clock.DAY


class Rule(Struct, array_like=True):
    id: int
    text: str
    hint: str


class DocumentKind(StrEnum):
    ABOUT = "about"
    PRIVACY = "privacy"
    TERMS = "terms"


class Document(Struct, array_like=True):
    """One version. Its id tells when it was published."""

    id: int
    kind: DocumentKind
    text: str


class Week(Struct):
    start: int
    posts: int = 0
    authors: int = 0
    sign_ups: int = 0


class Census(Struct):
    due_at: int = 0  # when to count again
    accounts: int = 0
    posts: int = 0
    active_month: int = 0
    weeks: list[Week] = []  # the newest first
