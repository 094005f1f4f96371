"""Buckets in a file that every process on the data folder maps into its memory."""

import fcntl
import mmap
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chirrup.backends.buckets import TABLE_BYTES, Bucket, Buckets

FILE_NAME = "rate-limits"
_SALT_BYTES = 16


class MappedBuckets(Buckets):
    def __init__(self, folder: Path, scale: float) -> None:
        self._file = os.open(folder / FILE_NAME, os.O_RDWR | os.O_CREAT, 0o600)
        size = TABLE_BYTES + _SALT_BYTES
        with self._locked():
            if os.fstat(self._file).st_size < size:
                # Written out, as a hole that a full disk cannot fill would kill the process.
                with open(self._file, "wb", closefd=False) as file:
                    file.write(bytes(TABLE_BYTES) + secrets.token_bytes(_SALT_BYTES))
        memory = mmap.mmap(self._file, size)
        super().__init__(memory, memory[TABLE_BYTES:], scale)

    async def take_exactly(self, bucket: Bucket) -> None:
        with self._locked():
            self.take((bucket,))

    async def give_back(self, bucket: Bucket) -> None:
        with self._locked():
            self._set_debt(bucket, self._debt(bucket) - bucket.cost)

    def close(self) -> None:
        os.close(self._file)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)
