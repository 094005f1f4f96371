"""Ids for things that happened in the past.

The import worker has 64 ids in each millisecond. Counted through, these are its slots.
"""

import zlib
from enum import IntEnum

import numpy as np

from chirrup.actions.importing.columns import Ints, ints
from chirrup.backends.database import Transaction
from chirrup.model.batches import in_batches
from chirrup.model.ids import IMPORT_WORKER, first_id_at
from chirrup.store import imports as store

SLOTS_PER_MILLISECOND = 64
_SLOTS_PER_ROW = 100_000
_PACKED = "<i8"


class IdSpace(IntEnum):
    """Ids are unique within one of these."""

    SUBJECTS = 1  # accounts and posts, which share the table of counts
    RELATIONS = 2
    MARKS = 3


async def backdated_ids(tx: Transaction, space: IdSpace, moments: Ints) -> Ints:
    """For each moment, the first id from then on that was never given out. Ties keep order."""
    if not len(moments):
        return moments
    await store.lock_backdating(tx)
    order = np.argsort(moments, kind="stable")
    wanted = moments[order] * SLOTS_PER_MILLISECOND
    runs = await store.backdated_slots(tx, space, int(wanted[0]))
    slots = _first_free(wanted, np.sort(np.concatenate([ints([]), *map(_unpack, runs)])))
    parts = in_batches(slots, _SLOTS_PER_ROW)
    await store.add_backdated_slots(tx, ((space, int(part[-1]), _pack(part)) for part in parts))
    ids = np.empty_like(slots)
    ids[order] = slots // SLOTS_PER_MILLISECOND * first_id_at(1) + slots % SLOTS_PER_MILLISECOND
    return ids + IMPORT_WORKER * SLOTS_PER_MILLISECOND


def _first_free(wanted: Ints, taken: Ints) -> Ints:
    """Numbers only the free slots, makes those numbers rise strictly, and numbers them back."""
    steps = np.arange(len(wanted))
    ranks = np.maximum.accumulate(wanted - np.searchsorted(taken, wanted) - steps) + steps
    return ints(ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, side="right"))


def _pack(slots: Ints) -> bytes:
    return zlib.compress(np.diff(slots, prepend=0).astype(_PACKED).tobytes(), 1)


def _unpack(packed: bytes) -> Ints:
    return ints(np.frombuffer(zlib.decompress(packed), _PACKED).cumsum())
