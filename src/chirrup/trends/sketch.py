"""A Count-Min sketch of how many distinct accounts used a key since any moment.

An account falls into one of a key's slots, each slot a little less likely than the one before, so
the number of slots in use tells the number of accounts. Each row keeps a key's slots in a run of
cells at a place of its own, and a cell holds the last second at which it was hit. Other keys can
only raise a cell, so the minimum over the rows is the best guess.

A cell only ever takes a maximum. So a use that is added twice counts once, order does not matter,
and sketches merge even if they have seen the same accounts.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chirrup.model.trends import Subject

Keys = NDArray[np.uint64]
Slots = NDArray[np.uint16]
Seconds = NDArray[np.uint32]

# These shape what is stored: a change needs `chirrup rebuild`.
ROWS = 4
SLOTS = 512
_PLACE_BITS = 17
_WIDTH: int = 2**_PLACE_BITS + SLOTS
_COUNTED_AT_ONCE = 256  # keys, whose runs then stay in the processor's cache
_BITMAP_BYTES = ROWS * _WIDTH // 8
_MULTIPLIERS = np.array(
    [[0x9E3779B97F4A7C15], [0xC2B2AE3D27D4EB4F], [0xD6E8FEB86659FD93], [0xA0761D6478BD642F]],
    np.uint64,
)
_ROW_STARTS = np.arange(ROWS)[:, None] * _WIDTH

_CHANCES = 0.5 ** (np.arange(SLOTS) * 14 / SLOTS)  # enough for some millions of accounts
_CHANCES /= _CHANCES.sum()
_SLOT_ENDS = (np.cumsum(_CHANCES)[:-1] * 2.0**64).astype(np.uint64)
_ACCOUNTS = np.append(0, 2 ** np.linspace(0, 22, 177))
_SLOTS_USED = np.array([(1 - (1 - _CHANCES) ** accounts).sum() for accounts in _ACCOUNTS])


def keys_of(subjects: Sequence[Subject]) -> Keys:
    """The subjects are all texts or all numbers."""
    if subjects and isinstance(subjects[0], str):
        subjects = [crc32(str(subject).encode()) for subject in subjects]
    return _scrambled(np.array(subjects, np.uint64))


def slots_of(keys: Keys, account_ids: Keys) -> Slots:
    return np.searchsorted(_SLOT_ENDS, _scrambled(keys ^ account_ids)).astype(np.uint16)


def accounts_from(slots_used: NDArray[np.float64] | int) -> NDArray[np.float64]:
    return np.asarray(np.interp(slots_used, _SLOTS_USED, _ACCOUNTS))


def is_packed_sketch(packed: bytes) -> bool:
    cells_kept = int.from_bytes(packed[:_BITMAP_BYTES]).bit_count()
    return len(packed) == _BITMAP_BYTES + 4 * cells_kept


class Sketch:
    def __init__(self) -> None:
        self._cells = np.zeros(ROWS * _WIDTH, np.uint32)

    def add(self, keys: Keys, slots: Slots, seconds: Seconds) -> None:
        np.maximum.at(self._cells, (_places(keys) + slots).ravel(), np.tile(seconds, ROWS))

    def last_seen(self, keys: Keys, slots: Slots) -> Seconds:
        """Never earlier than the truth."""
        return np.asarray(self._cells[_places(keys) + slots].min(axis=0))

    def count(self, keys: Keys, since: int) -> NDArray[np.float64]:
        is_hit = self._cells >= since
        runs, places = sliding_window_view(is_hit, SLOTS), _places(keys)
        used = np.zeros(len(keys))
        for at in range(0, len(keys), _COUNTED_AT_ONCE):
            some = slice(at, at + _COUNTED_AT_ONCE)
            in_every_row = runs[places[:, some]].all(axis=0)
            used[some] = np.bitwise_count(in_every_row.view(np.uint64)).sum(axis=1)
        # The share of slots that other keys alone would fill in every row.
        noise = min(0.99, (np.count_nonzero(is_hit) / is_hit.size) ** ROWS)
        return accounts_from((used - noise * SLOTS) / (1 - noise))

    def packed(self, since: int) -> bytes:
        """The cells hit since then, for `merge`."""
        is_kept = self._cells >= max(since, 1)
        return np.packbits(is_kept).tobytes() + self._cells[is_kept].astype("<u4").tobytes()

    def merge(self, packed: bytes) -> None:
        is_kept = np.unpackbits(np.frombuffer(packed, np.uint8, _BITMAP_BYTES)).view(np.bool_)
        seconds = np.frombuffer(packed, "<u4", offset=_BITMAP_BYTES)
        self._cells[is_kept] = np.maximum(self._cells[is_kept], seconds)


def _places(keys: Keys) -> NDArray[np.int64]:
    """Where each key's run starts in each row."""
    places = (keys * _MULTIPLIERS) >> np.uint64(64 - _PLACE_BITS)
    return np.asarray(places.astype(np.int64) + _ROW_STARTS)


def _scrambled(values: Keys) -> Keys:
    for multiplier in _MULTIPLIERS[:2, 0]:
        values = (values ^ values >> np.uint64(31)) * multiplier
    return values ^ values >> np.uint64(29)
