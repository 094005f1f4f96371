"""A reader as ranking sees them. Serving and training both work it out here."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.model.ranking import Nudge, Weights
from chirrup.ranking.rows import BUCKETS, CONTENT_BITS, Floats, bucket_of

MEMORY = 30 * clock.DAY
MOST_INTERACTIONS = 300
PEER_POSTS = 40  # whoever else engaged with the reader's last so many posts is a peer

_FACTORS = {"more": 2.0, "less": 0.3}
_MUTUAL_SHARE = 0.3  # of closeness; interactions make up the rest
_HALF_CLOSE = 3  # interactions that give half of that rest
_CONTENT_PRIOR = 3  # a first like does not make a taste
_NO_PEERS = np.zeros(BUCKETS + 1, np.uint8)


class Interaction(NamedTuple):
    """A like, boost or reply of the reader's."""

    id: int
    post_id: int
    author: int
    content: int


class Ties(NamedTuple):
    """How the reader stands with the author of each of some posts."""

    interactions: Floats
    mutual: Floats
    closeness: Floats
    nudge: Floats


class Taste:
    __slots__ = (
        "_authors",
        "_posts",
        "_ties",
        "activity",
        "content",
        "has_friends",
        "peers",
        "weights",
    )

    def __init__(
        self,
        reader_id: int,
        interactions: Sequence[Interaction],
        engagers: NDArray[np.uint16],
        mutuals: Collection[int],
        nudges: Mapping[int, Nudge],
        weights: Weights,
    ) -> None:
        """Given `remembered` interactions, and the engagers of their `peer_posts`."""
        counts = Counter(each.author for each in interactions)
        authors = sorted({*counts, *mutuals, *nudges})
        # The last column is for strangers.
        ties = [
            (counts[id], id in mutuals, 0, _FACTORS.get(nudges.get(id, ""), 1)) for id in authors
        ]
        self._authors = np.array([*authors, MAX_ID], np.int64)
        self._ties = np.array([*ties, (0, 0, 0, 1)], np.float32).T.copy()
        count, mutual, closeness, _ = self._ties
        closeness += _MUTUAL_SHARE * mutual + (1 - _MUTUAL_SHARE) * count / (count + _HALF_CLOSE)
        self._posts = np.array([*sorted(each.post_id for each in interactions), MAX_ID], np.int64)
        self.has_friends = bool(authors)
        self.activity = len(interactions)
        self.weights = weights
        contents = bits_of(np.array([each.content for each in interactions], "<u8"))
        self.content = contents.sum(0, np.float32) / np.float32(len(contents) + _CONTENT_PRIOR)
        self.peers = _NO_PEERS
        if engagers.size:
            shared = np.bincount(engagers.ravel(), minlength=BUCKETS + 1)
            shared[[0, bucket_of(reader_id)]] = 0
            self.peers = shared.clip(0, 255).astype(np.uint8)

    def ties(self, authors: NDArray[np.int64]) -> Ties:
        places = self._authors.searchsorted(authors)
        places[self._authors.take(places) != authors] = -1
        ties = self._ties.take(places, 1)
        return Ties(ties[0], ties[1], ties[2], ties[3])

    def has_engaged(self, post_ids: NDArray[np.int64]) -> NDArray[np.bool]:
        return np.equal(self._posts.take(self._posts.searchsorted(post_ids)), post_ids)

    def friends(self, count: int) -> list[int]:
        """The closest, and those asked for."""
        _, _, closeness, nudge = self._ties[:, :-1]
        closest: list[int] = self._authors.take((closeness + nudge).argsort()[-count:]).tolist()
        return closest


def remembered(newest_first: Sequence[Interaction], now: int) -> list[Interaction]:
    oldest = first_id_at(now - MEMORY)
    return [each for each in newest_first[:MOST_INTERACTIONS] if each.id >= oldest]


def peer_posts(interactions: Sequence[Interaction]) -> list[int]:
    return list(dict.fromkeys(each.post_id for each in interactions))[:PEER_POSTS]


def bits_of(contents: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """`contents` must be contiguous."""
    return np.unpackbits(contents.view(np.uint8), bitorder="little").reshape(-1, CONTENT_BITS)
