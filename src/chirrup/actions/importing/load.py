"""What the steps of loading a network share."""

from collections import Counter as Tally
from collections.abc import Callable

import msgspec
import numpy as np

from chirrup.actions.importing.columns import (
    Flags,
    Ints,
    ints,
    rows,
)
from chirrup.actions.importing.files import Network
from chirrup.backends.database import Transaction
from chirrup.model.counters import Counter
from chirrup.model.settings import Settings
from chirrup.store import imports as store

Progress = Callable[[int], None]  # is told of each further number of rows dealt with

REPEATED = "repeated in the file"
PRESENT = "already here"
INACTIVE = "of an account that is not active"
BLOCKED = "across a block"


class Outcome(msgspec.Struct):
    added: Tally[str] = msgspec.field(default_factory=Tally)
    left_out: Tally[tuple[str, str]] = msgspec.field(default_factory=Tally)  # by kind and reason


class Load:
    """Arrays named for accounts are indexed by an account's number, for posts by a post's row."""

    def __init__(
        self, tx: Transaction, settings: Settings, network: Network, advance: Progress
    ) -> None:
        self.tx, self.settings, self.network, self.advance = tx, settings, network, advance
        self.outcome = Outcome()
        count = len(network.names.usernames)
        self.account_ids = np.zeros(count, np.int64)
        self.is_new = np.ones(count, np.bool_)
        self.is_inactive = np.zeros(count, np.bool_)
        self.is_locked = np.zeros(count, np.bool_)
        self.mentionable: dict[str, tuple[int, str]] = {}
        self.post_ids = np.zeros(len(network.keys), np.int64)
        self.new_post_ids = ints([])

    async def count_on_accounts(self, counter: Counter, numbers: Ints) -> None:
        await self.count(counter, numbers, self.account_ids, self.is_new)

    async def count(self, counter: Counter, numbers: Ints, ids: Ints, is_new: Flags) -> None:
        """One more for `ids[number]`, for each of the numbers."""
        amounts = np.bincount(numbers, minlength=len(ids))
        first, further = (amounts > 0) & is_new, (amounts > 0) & ~is_new
        await store.add_first_counts(self.tx, rows(ids[first], int(counter), 0, amounts[first]))
        for id, amount in rows(ids[further], amounts[further]):
            self.tx.count(id, counter, amount)

    def sift(self, kind: str, reasons: dict[str, Flags]) -> Flags:
        """The rows that no reason rules out. The others are noted under the first that does."""
        wanted = np.ones_like(next(iter(reasons.values())))
        for reason, applies in reasons.items():
            self.note(kind, reason, int((wanted & applies).sum()))
            wanted &= ~applies
        self.outcome.added[kind] = int(wanted.sum())
        return wanted

    def note(self, kind: str, reason: str, count: int) -> None:
        if count:
            self.outcome.left_out[kind, reason] += count
            self.advance(count)
