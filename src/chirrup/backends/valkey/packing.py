"""How values are laid out in Valkey. Each is a list: a head, then a tail of entries.

    lease    L, 4 bytes that name the process, 8 random ones
    value    V, the flavour, the names of the keys that it needs, a newline, msgpack
    window   W, the floor, ids: 8 bytes each, little-endian, roughly in order
    entry    an id delivered to a window, or a negative number; then 4 random bytes

A tail's last entry is the version, which lets a process keep its decoded copy.
"""

import os
from array import array
from collections.abc import Iterable
from zlib import crc32

import msgspec
import numpy as np

from chirrup.model.events.base import CacheKey
from chirrup.model.windows import Window

ENTRY_BYTES = 12
LEASE_BYTES = 13
UNKNOWN = b"?" * ENTRY_BYTES  # the version of a value that is not held
_ID = np.dtype("<i8")
_ENTRY = np.dtype([("id", _ID), ("nonce", "V4")])
_PRIME = 1_000_003  # the low bits of an id are mostly zero


def kind_of(cache: str, key: CacheKey) -> str:
    return f"{cache}:" if type(key) is str else f"{cache}#"


def name_of(cache: str, key: CacheKey) -> str:
    return f"{kind_of(cache, key)}{key}"


def parse_name(name: str) -> tuple[str, CacheKey]:
    cache, _, key = name.partition("#")
    if ":" not in cache:
        return cache, int(key)
    cache, _, key = name.partition(":")
    return cache, key


def spread(key: CacheKey) -> int:
    """Picks the shard. By the key alone, so that all that is one account's lies together."""
    return crc32(key.encode()) if isinstance(key, str) else key % _PRIME


def entry(id: int) -> bytes:
    return id.to_bytes(8, "little") + os.urandom(4)


def fill_version() -> bytes:
    """Its id is negative, so it falls below every floor, and the rest is random."""
    return os.urandom(7) + b"\xff" + os.urandom(4)


def pack_value(value: object, needs: Iterable[str], flavour: str) -> bytes:
    return f"V{flavour}{' '.join(needs)}\n".encode() + msgspec.msgpack.encode(value)


def payload_of(head: bytes) -> bytes:
    return head[head.index(b"\n") + 1 :]


def pack_window(window: Window) -> bytes:
    return b"W" + np.array([window.floor, *window.ids], _ID).tobytes()


def unpack_window(head: bytes, tail: bytes, size: int) -> Window:
    packed = np.frombuffer(head, _ID, offset=1)
    floor = packed.item(0)
    ids = np.concatenate((packed, np.frombuffer(tail, _ENTRY)["id"]))
    ids.sort()
    ids = ids[1:][(ids[1:] > ids[:-1]) & (ids[1:] > floor)]
    if len(ids) > size:
        floor, ids = ids.item(-size - 1), ids[-size:]
    return Window(array("q", ids.tobytes()), floor)
