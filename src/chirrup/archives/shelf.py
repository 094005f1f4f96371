"""Keeps records in a temporary file, so that memory holds 8 bytes for each."""

import os
from array import array
from typing import IO, TypeVar

import msgspec

from chirrup.archives.records import storable
from chirrup.model.errors import TooLarge
from chirrup.model.transfers import MAX_TEXT_BYTES

T = TypeVar("T")


class Shelf:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._starts = array("q", [0])
        self._is_flushed = True

    def put(self, record: msgspec.Struct) -> int:
        """Returns its place."""
        try:
            packed = msgspec.msgpack.encode(record)
        except UnicodeEncodeError:
            packed = msgspec.msgpack.encode(_mended(msgspec.to_builtins(record)))
        self._starts.append(self._starts[-1] + self._file.write(packed))
        self._is_flushed = False
        if self._starts[-1] > MAX_TEXT_BYTES:
            raise TooLarge(f"The archive's posts come to more than {MAX_TEXT_BYTES >> 20} MiB")
        return len(self._starts) - 2

    def get(self, place: int, shape: type[T]) -> T:
        if not self._is_flushed:
            self._file.flush()
            self._is_flushed = True
        start = self._starts[place]
        packed = os.pread(self._file.fileno(), self._starts[place + 1] - start, start)
        return msgspec.msgpack.decode(packed, type=shape)


def _mended(value: object) -> object:
    if isinstance(value, dict):
        return {key: _mended(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_mended(each) for each in value]
    return storable(value) if isinstance(value, str) else value
