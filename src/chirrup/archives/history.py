"""All the posts of an archive, on a shelf, with the order in which they can be written."""

import hashlib
from array import array
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chirrup.archives.records import OldPost, Source
from chirrup.archives.shelf import Shelf
from chirrup.model import clock
from chirrup.model.errors import TooLarge
from chirrup.model.posts import Visibility
from chirrup.model.transfers import MAX_ENTRIES, MAX_POST_CHARACTERS, Summary

Ints = NDArray[np.int64]

_WAITING, _BEGUN, _PLACED = range(3)
_POSTS_PER_PAUSE = 200


def key_of(name: str) -> int:
    """The same for a post in every archive that has it. 0 for no name."""
    if not name:
        return 0
    digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class History:
    """Posts are known by their number here. The arrays are indexed by it, and sorted by key."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def read(self, source: Source, summary: Summary) -> Iterator[None]:
        """Pauses now and then."""
        found, now = array("q"), clock.now()
        for count, post in enumerate(source.posts()):
            if count == MAX_ENTRIES:
                raise TooLarge(f"The archive holds more than {MAX_ENTRIES:,} posts")
            if not count % _POSTS_PER_PAUSE:
                yield
            if not 0 < post.moment <= now:
                summary.skip("posts", "dated in the future or before 1970", post.name)
            elif any(
                len(each.text) + len(each.warning) > MAX_POST_CHARACTERS
                for each in (post, *post.earlier)
            ):
                summary.skip("posts", f"longer than {MAX_POST_CHARACTERS:,} characters", post.name)
            else:
                found.extend((key_of(post.name) or 1, post.version, post.moment))
                found.extend((self._shelf.put(post), key_of(post.reply_to)))
                found.extend((key_of(post.quote_of or post.boost_of), post.visibility))
        self._aliases = {key_of(alias): key_of(name) for alias, name in source.aliases.items()}
        columns = np.frombuffer(found, np.int64).reshape(-1, 7)
        moments, visibilities = columns[:, 2], columns[:, 6]
        for start, end, widest in source.stretches:
            visibilities[(start <= moments) & (moments < end) & (visibilities < widest)] = widest
        self._index(columns, summary)

    def _index(self, columns: Ints, summary: Summary) -> None:
        columns = columns[np.lexsort((columns[:, 1], columns[:, 0]))]
        is_last = np.append(columns[1:, 0] != columns[:-1, 0], True)[: len(columns)]
        summary.skip("posts", "repeated, or edited later", count=int((~is_last).sum()))
        # A post that stands twice, once among those for a Circle, stays as narrow as that.
        starts = np.flatnonzero(np.roll(is_last, 1))
        self._visibilities = np.maximum.reduceat(columns[:, 6], starts) if len(starts) else starts
        keys, self._versions, self.moments, self._places, parents, others, _ = columns[is_last].T
        self.keys: Ints = keys.copy()
        self.parents, self.others = self.numbers_of(parents), self.numbers_of(others)

    def __len__(self) -> int:
        return len(self.keys)

    def count(self, visibility: Visibility) -> int:
        return int((self._visibilities == visibility).sum())

    def numbers_of(self, keys: Ints) -> Ints:
        """-1 for a post that the archive lacks."""
        if not len(self):
            return np.full(len(keys), -1)
        if self._aliases:
            keys = np.fromiter((self._aliases.get(key, key) for key in map(int, keys)), np.int64)
        found = np.searchsorted(self.keys, keys).clip(max=len(self) - 1)
        return np.where(self.keys[found] == keys, found, -1)

    def post(self, number: int) -> OldPost:
        post = self._shelf.get(self._places.item(number), OldPost)
        if (narrowest := self._visibilities.item(number)) != post.visibility:
            post.visibility = Visibility(narrowest)
        return post

    def in_order(self) -> Ints:
        """Oldest first, but never before the post that it answers, quotes or boosts."""
        return np.fromiter(self._ordered(), np.int64, len(self))

    def _ordered(self) -> Iterator[int]:
        states = bytearray([_WAITING]) * len(self) + bytes([_PLACED])  # the last is number -1
        for first in map(int, np.lexsort((self._places, self._versions, self.moments))):
            stack = [first]
            while stack:
                number = stack[-1]
                if states[number] == _WAITING:
                    states[number] = _BEGUN
                    for needed in (self.parents.item(number), self.others.item(number)):
                        if states[needed] == _WAITING:  # one that is begun closes a circle
                            stack.append(needed)
                elif states[stack.pop()] == _BEGUN:
                    states[number] = _PLACED
                    yield number
