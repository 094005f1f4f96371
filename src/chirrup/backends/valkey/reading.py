"""One question to one shard: which of these copies are no longer good?"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from chirrup.backends.valkey import packing
from chirrup.backends.valkey.shard import Operation, Request, Shard
from chirrup.backends.valkey.shelves import Shelf, Slot

HOLD_MILLISECONDS = 25  # how long a hot key is served unasked, and so how long its writer waits


class Library(NamedTuple):
    """What all of a process's readings share."""

    shelves: Mapping[str, Shelf]
    flavour: str
    window_size: int
    own_leases: bytes  # how this process's leases begin


class Reading(Operation):
    """Gathers the keys of every request that asks before it is sent."""

    def __init__(self, library: Library, shard: Shard) -> None:
        super().__init__()
        self.wanted: set[Slot] = set()
        self.foreseen: set[Slot] = set()  # nobody may load these, so they get no lease
        self._library = library
        self._shard = shard

    def request(self) -> Request:
        library, sent = self._library, self.sent
        slots = self._slots = [*self.wanted, *(self.foreseen - self.wanted)]
        self._hot = [slot for slot in slots if slot.hot_until > sent]
        names, hot_names = [slot.name for slot in slots], [slot.name for slot in self._hot]
        versions = b"".join([slot.version for slot in slots])
        return (
            "read",
            (names, len(self.wanted), hot_names, HOLD_MILLISECONDS, library.flavour),
            (versions, library.own_leases + os.urandom(8)),
        )

    def answer(self, reply: Any) -> None:
        slots, library = self._slots, self._library
        good_until = min(self.sent, self._shard.trusted_until)
        held_until = min(self.sent + HOLD_MILLISECONDS / 1000, self._shard.trusted_until)
        absent = []
        for which, head, tail in reply:
            if type(which) is int:
                slot = slots[which]
                shelf = library.shelves[slot.cache]
            else:
                cache, key = packing.parse_name(which.decode())
                if cache not in library.shelves:
                    continue
                shelf = library.shelves[cache]
                slot = shelf.slot(key)
            slot.lease = b"" if tail else head
            version = tail[-packing.ENTRY_BYTES :]
            if not tail:
                absent.append(slot)
            elif version == slot.version:
                slot.good_until = good_until
            else:
                value = shelf.unpack(head, tail, library.window_size)
                shelf.keep(slot, value, version, good_until)
        before = [slot.good_until for slot in absent]
        for slot in slots:
            slot.good_until = good_until
        for slot in self._hot:
            slot.good_until = held_until
        for slot, still_good_until in zip(absent, before, strict=True):
            slot.lease_good_until, slot.good_until = slot.good_until, still_good_until
            slot.version = packing.UNKNOWN
        super().answer(reply)
