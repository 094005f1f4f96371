"""What can trend, and what does."""

from enum import IntEnum

import msgspec

from chirrup.model import clock

# A tag's key, a post's id, or a link's id.
Subject = int | str

LONGEST_WINDOW = clock.DAY
OLDEST_POST = 7 * clock.DAY  # an older one cannot trend
LINKS_KEPT = 7 * clock.DAY + 2 * LONGEST_WINDOW  # enough for a baseline


class TrendKind(IntEnum):
    TAG = 0
    POST = 1
    LINK = 2


class Trend(msgspec.Struct, array_like=True, gc=False):
    subject: Subject
    accounts: int  # that used it in the window
    baseline: float  # how many would usually have
    url: str = ""  # of a link
    is_hidden: bool = False

    @property
    def surge(self) -> float:
        return surge(self.accounts, self.baseline)


def surge(accounts: float, baseline: float) -> float:
    return accounts / (baseline + 1)
