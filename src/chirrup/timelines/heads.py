"""Reads every author's newest id from SQL, for the exact activity filter to start from."""

import numpy as np
from numpy.typing import NDArray

from chirrup.backends.database import Reader
from chirrup.store import timelines as store

_BATCH = 20_000  # rows are ten times the size of the arrays that they end up in


async def load_heads(db: Reader) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    batches = [np.zeros((0, 2), np.int64)]
    last_id = 0
    while rows := await store.heads(db, last_id, _BATCH):
        batches.append(np.array(rows, np.int64))
        last_id = rows[-1][0]
    pairs = np.concatenate(batches)
    return pairs[:, 0].copy(), pairs[:, 1].copy()
