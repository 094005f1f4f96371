"""Chirrup's own entities about ranked feeds."""

import msgspec

from chirrup.model.ranking import FeedName, Weights


class FeedChoices(msgspec.Struct):
    weights: Weights
    more: list[str]  # account ids
    less: list[str]


class Signal(msgspec.Struct):
    name: str
    value: float
    weight: float
    share: float  # of the score; the shares add up to 1


class Why(msgspec.Struct):
    """The score is the sum of each signal's value times its weight, times every factor."""

    feed: FeedName
    sentence: str
    rank: int | None = None  # None for a post that was not ranked
    score: float | None = None
    signals: list[Signal] = []  # the largest share first
    factors: dict[str, float] = {}
    model: int | None = None  # the number of the model that predicted engagement
