"""A process's copy of the board: sealed slices as Bloom filters, and the open one post by post."""

import struct
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from math import inf
from time import monotonic
from typing import Any, cast

import msgspec
import numpy as np

from chirrup.backends.valkey import bloom
from chirrup.backends.valkey.bloom import Ids
from chirrup.backends.valkey.shard import Operation, Request, Shard
from chirrup.model.viewer import Authors

ENTRY = struct.Struct("<qqB")  # author, post, fate
_CELLS = 2**17  # authors who share a cell share its newest id, which is still an upper bound


class Fate(IntEnum):
    PULLED = 0
    DUE = 1  # pushed, but not yet in every inbox. Until it is, readers pull it
    DELIVERED = 2


class Slice(msgspec.Struct, array_like=True, frozen=True):
    name: str
    tier: int  # it stands for 2 ** tier of the shortest slices
    top: int


class Directory(msgspec.Struct, array_like=True):
    """Slices are listed oldest first."""

    pulled: list[Slice] = []
    pushed: list[Slice] = []
    floor: int = 0  # anyone may have posts up to this id that are in no slice; inboxes have them
    due: dict[int, int] = {}  # post and author, carried over from the last open slice
    sealed_at: int = 0


class _Notes(msgspec.Struct, gc=False):
    """On one reader's authors, good until the next slice is sealed."""

    version: str
    hashes: bloom.Hashes
    cells: Ids
    pulled: Ids
    anything: Ids | None = None


class Journal:
    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self.made_at = monotonic()  # an older request may hold an inbox of the epoch before
        self.version = ""  # until the first slices have been made from SQL
        self.position = 0
        self.horizon = 0
        self.good_until = 0.0
        self.changed_at = 0.0
        self.filters: dict[str, bytes] = {}
        self._following: _Following | None = None
        self._open(Directory())

    def follow(self, began: float) -> Operation:
        """A question to the board that is, or will be, sent after that moment."""
        following = self._following
        if following is None or 0 < following.sent <= began:
            following = self._following = _Following(self)
            self.shard.submit(following)
        return following

    def heads(self, authors: Authors, began: float, *, pulled_only: bool) -> Ids:
        notes = cast("_Notes | None", authors.memo)
        if notes is None or notes.version != self.version:
            hashes = notes.hashes if notes else bloom.hashed(authors.ids)
            notes = _Notes(self.version, hashes, hashes.places % _CELLS, self._pulled.heads(hashes))
            authors.memo = notes
        # The request's inbox is no older than the request, but may be older than a delivery
        # that has been heard of since.
        if pulled_only and self._opened_at < began:
            if not self.posts:
                return notes.pulled
            heads = np.maximum(notes.pulled, self._newest_pulled.take(notes.cells))
            if self.due or self.changed_at >= began:
                is_due = self._delivered_at.take(notes.cells) >= began
                np.maximum(heads, self._newest.take(notes.cells), out=heads, where=is_due)
            return heads
        if notes.anything is None:
            sealed = np.maximum(notes.pulled, self._pushed.heads(notes.hashes))
            notes.anything = np.maximum(sealed, self.directory.floor)
        return np.maximum(notes.anything, self._newest.take(notes.cells))

    def update(self, reply: Any, sent: float) -> None:
        version, self.position, horizon, entries, directory, filters = reply
        if directory:
            self.version = version.decode()
            self.filters |= {name.decode(): words for name, words in filters}
            self._open(msgspec.msgpack.decode(directory, type=Directory))
        if entries:
            self._note(list(ENTRY.iter_unpack(entries)))
        self.horizon = int(horizon or 0)
        self.good_until = min(sent, self.shard.trusted_until)

    def _open(self, directory: Directory) -> None:
        self.directory = directory
        slices = directory.pulled + directory.pushed
        self.filters = {each.name: self.filters[each.name] for each in slices}
        self._pulled, self._pushed = self._stack(directory.pulled), self._stack(directory.pushed)
        self.posts: dict[int, tuple[int, int]] = {}  # the author and fate of each
        self.due: Counter[int] = Counter()  # by cell
        self._newest = np.zeros(_CELLS, np.int64)
        self._newest_pulled = np.zeros(_CELLS, np.int64)
        self._delivered_at = np.zeros(_CELLS)
        self._opened_at = monotonic()
        self._note([(author, post, Fate.DUE) for post, author in directory.due.items()])

    def _stack(self, slices: Iterable[Slice]) -> bloom.Stack:
        return bloom.Stack([self.filters[s.name] for s in slices], [s.top for s in slices])

    def _note(self, entries: list[tuple[int, int, int]]) -> None:
        now = self.changed_at = monotonic()
        cells = bloom.places(np.array([entry[0] for entry in entries], np.int64)) % _CELLS
        for (author, post, fate), cell in zip(entries, cells.tolist(), strict=True):
            _, before = self.posts.get(post, (0, None))
            if before is not None and not (before == Fate.DUE and fate == Fate.DELIVERED):
                continue
            self.posts[post] = author, fate
            self._newest[cell] = max(post, self._newest.item(cell))
            if fate == Fate.PULLED:
                self._newest_pulled[cell] = max(post, self._newest_pulled.item(cell))
                continue
            self.due[cell] += 1 if fate == Fate.DUE else -(before is not None)
            self._delivered_at[cell] = inf if self.due[cell] else now
            if not self.due[cell]:
                del self.due[cell]


class _Following(Operation):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal

    def request(self) -> Request:
        journal = self._journal
        return "follow", (journal.version, journal.position, " ".join(journal.filters)), ()

    def answer(self, reply: Any) -> None:
        self._journal.update(reply, self.sent)
        super().answer(reply)
