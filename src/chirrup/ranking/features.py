"""The one definition of each feature, for serving, training and evaluation."""

import numpy as np

from chirrup.model import clock
from chirrup.model.ids import time_of
from chirrup.ranking.rows import HEAT_SPAN, LATEST, Floats, Rows
from chirrup.ranking.taste import Taste, bits_of

# A model is given log(1 + x) of each.
FEATURES = (
    "age",  # minutes
    "quiet",  # minutes since anyone engaged with it
    "likes",
    "boosts",
    "replies",
    "velocity",  # about how many engagements it had in the last hour
    "interactions",  # the reader's with this author, in 30 days
    "mutual",
    "peers",  # how often its latest engagers chose the same posts as the reader
    "content",  # the share of the reader's interactions that were with such content
    "quality",
    "is_boost",
    "activity",  # the reader's interactions with anyone, in 30 days
)
_AGE, _QUIET, _CONTENT, _QUALITY = map(FEATURES.index, ("age", "quiet", "content", "quality"))
_ONES = np.ones(LATEST, np.float32)  # a product with it sums faster than `sum`


class Candidates:
    """Posts, with what is known about them for one reader at one moment."""

    __slots__ = ("features", "minutes", "now", "rows", "taste", "ties")

    def __init__(self, rows: Rows, taste: Taste, now: int) -> None:
        self.rows, self.taste, self.now = rows, taste, now
        self.ties = ties = taste.ties(rows["author"])
        ids, contents = rows["id"], rows["content"].copy()
        self.features = features = np.empty((len(FEATURES), len(rows)), np.float32)
        features[_AGE] = now - time_of(ids)  # type: ignore[arg-type]
        features[_QUIET] = now - rows["last"]
        times = features[: _QUIET + 1]
        np.maximum(times, 0, out=times)  # another machine's clock can be ahead
        times /= clock.MINUTE
        self.minutes: Floats = features[_AGE]
        features[2] = rows["likes"]
        features[3] = rows["boosts"]
        features[4] = rows["replies"]
        features[5] = rows["heat"] * np.exp(features[_QUIET] * (-clock.MINUTE / HEAT_SPAN))
        features[6] = ties.interactions
        features[7] = ties.mutual
        if taste.activity:
            features[8] = taste.peers.take(rows["engagers"]) @ _ONES
            features[_CONTENT] = (
                bits_of(contents) @ taste.content / np.bitwise_count(contents | (contents == 0))
            )
        else:
            features[8 : _CONTENT + 1] = 0
        features[_QUALITY] = rows["quality"]
        features[11] = rows["subject"] != ids
        features[12] = taste.activity

    @property
    def content(self) -> Floats:
        return self.features[_CONTENT]  # type: ignore[no-any-return, unused-ignore]

    @property
    def quality(self) -> Floats:
        return self.features[_QUALITY]  # type: ignore[no-any-return, unused-ignore]

    def inputs(self) -> Floats:
        """For a model: a line for each feature, a column for each post."""
        return np.log1p(self.features)
