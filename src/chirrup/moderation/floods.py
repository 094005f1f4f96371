"""Tells near-copies of one text from texts that are merely about the same thing."""

import re
import struct
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from chirrup.model.keywords import UNSPACED_LETTER, words_in_order
from chirrup.moderation.folding import readings

KEYS = 3
_SKETCH = 48
_FEWEST_WORDS = 8  # many people say a short thing alike: "Happy new year to all of you"
_LINK_WORDS = 4  # what a link counts as
_LEAST_OVERLAP = 0.6
_LONGEST_READ = 2000
_MENTION = re.compile(r"@[a-z0-9_]+")
_LINK = re.compile(r"https?://([^\s/?#]*)\S*")


class Sighting(NamedTuple):
    account_id: int
    post_id: int
    aim_id: int  # whom it is for; a flood has many authors and many aims
    sketch: tuple[int, ...]
    is_flagged: bool = False


def sketch_of(text: str) -> tuple[int, ...]:
    """The lowest hashes of its pairs of words, rising; or none if it is too short to tell.

    Copies that differ in whom they mention, or in their links' paths, come out the same.
    """
    text = _MENTION.sub("", readings(text[:_LONGEST_READ])[-1])
    text, links = _LINK.subn(r"\1", text)
    words = words_in_order(text)
    length = len(words) + _LINK_WORDS * bool(links)
    if not text.isascii():
        length -= len(UNSPACED_LETTER.findall(text)) // 2  # about two of these make a word
    if length < _FEWEST_WORDS:
        return ()
    hashes = sorted({crc32(f"{one} {other}".encode()) for one, other in pairwise(words)})
    return tuple(hashes[:_SKETCH])


def are_alike(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    shared = len(set(one).intersection(other))
    return shared >= _LEAST_OVERLAP * (len(one) + len(other) - shared)


def packed(sketch: tuple[int, ...]) -> bytes:
    return struct.pack(f"<{len(sketch)}I", *sketch)


def unpacked(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 4}I", data)


class Floods:
    """Recent sightings by key, with one for each account. Near-copies share one of their keys."""

    ACCOUNTS = 5
    _MOST_PER_KEY = 50  # which bounds the work that a flood can cause

    def __init__(self) -> None:
        self.by_key: dict[int, dict[int, Sighting]] = {}
        self.changed: set[tuple[int, int]] = set()  # key and account

    def add(self, new: Sighting) -> tuple[list[Sighting], int]:
        """The copies that have yet to be flagged, if they now make a flood; and its accounts."""
        copies = {new.account_id: new}
        for key in new.sketch[:KEYS]:
            seen = self.by_key.setdefault(key, {})
            for account_id, old in seen.items():
                if account_id not in copies and are_alike(new.sketch, old.sketch):
                    copies[account_id] = old
            if len(seen) < self._MOST_PER_KEY or new.account_id in seen:
                seen[new.account_id] = new
                self.changed.add((key, new.account_id))
        if len({each.aim_id for each in copies.values()}) < self.ACCOUNTS:
            return [], 0
        unflagged = [each for each in copies.values() if not each.is_flagged]
        for each in unflagged:
            for key in each.sketch[:KEYS]:
                if self.by_key.get(key, {}).get(each.account_id) == each:
                    self.by_key[key][each.account_id] = each._replace(is_flagged=True)
        return unflagged, len(copies)
