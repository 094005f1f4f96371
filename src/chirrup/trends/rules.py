"""The window, the minimum and the baseline's period, for a server of any size and age."""

from collections.abc import Callable
from math import ceil, sqrt
from typing import NamedTuple

from chirrup.model import clock
from chirrup.model.trends import LONGEST_WINDOW

SURGE = 3  # times the baseline
SHORTEST_WINDOW = 15 * clock.MINUTE
_WINDOWS = [SHORTEST_WINDOW * times for times in (1, 2, 4, 8, 16, 32)]
_ENOUGH_ACCOUNTS = 100
_FEWEST_ACCOUNTS = 3


class Scale(NamedTuple):
    window: int
    minimum: int  # of accounts


class Period(NamedTuple):
    """A baseline is the mean over the windows that make this up."""

    start: int
    window: int
    windows: int

    @property
    def end(self) -> int:
        return self.start + self.window * self.windows


def scale_at(now: int, crowd_since: Callable[[int], float]) -> Scale:
    """The shortest window with enough accounts in it. Chance grows as their root does."""
    is_busy = (window for window in _WINDOWS if crowd_since(now - window) >= _ENOUGH_ACCOUNTS)
    window = next(is_busy, LONGEST_WINDOW)
    return Scale(window, max(_FEWEST_ACCOUNTS, ceil(sqrt(crowd_since(now - window)) / 3)))


def baseline_period(now: int, window: int, founded: int) -> Period | None:
    """That hour last week; on a younger server, yesterday's, or else the one before the window.

    It moves a quarter of an hour at a time, so that its counts can be kept that long.
    """
    now -= now % SHORTEST_WINDOW
    length = max(window, clock.HOUR)
    middle = now - window // 2
    ends = (middle + length // 2 - ago for ago in (7 * clock.DAY, clock.DAY))
    end = next((end for end in ends if end - length >= founded), now - window)
    windows = min(length, end - founded) // window
    return Period(end - windows * window, window, windows) if windows > 0 else None
