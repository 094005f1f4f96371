"""What readers choose about ranked feeds, and what is kept of scrolls and models."""

from enum import IntEnum
from typing import Literal

import msgspec

FeedName = Literal["for_you", "top", "catch_up"]
Nudge = Literal["more", "less"]

# The ids under which the feeds appear as lists. No Snowflake is this small.
FEED_LISTS: dict[int, tuple[FeedName, str]] = {
    7001: ("for_you", "For you"),
    7002: ("top", "Top"),
    7003: ("catch_up", "Catch up"),
}


class Weights(msgspec.Struct, frozen=True):
    """How much each signal counts in For you. Only their proportions matter."""

    engagement: float = 0.35
    recency: float = 0.25
    closeness: float = 0.20
    content: float = 0.15
    quality: float = 0.05


class Scroll(msgspec.Struct, array_like=True, gc=False):
    """One ranking, frozen. After its posts come all the others below the ceiling, newest first."""

    account_id: int
    began: int  # in microseconds; it names the scroll among the reader's
    feed: FeedName
    app_id: int
    ceiling: int
    ranked: bytes  # ids, 8 bytes each
    # Its latest page, by which a plain status id finds this scroll: to go on, or to try again.
    asked_after: int = 0
    last_shown: int = 0


class Stage(IntEnum):
    CANARY = 0  # it serves 1% of readers
    LIVE = 1
    REPLACED = 2  # it was live, and is again if its successor is rolled back
    WITHDRAWN = 3


class ModelRecord(msgspec.Struct, array_like=True):
    number: int
    stage: Stage
    trained_at: int
    promoted: int  # counts promotions, so that a rollback finds the one before; 0 if never
    figures: str
    note: str = ""
