"""Walks through a tar, whose headers `tarfile` would believe whatever they said."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from chirrup.model.errors import TooLarge

# For one file, with its long name and attributes. `tarfile` can take quadratic time over them.
_LARGEST_HEADERS = 32 * 2**10


def tar_entries(file: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """Each with its content, if it is a file. Damage is a `TarError`."""
    guarded: Any = _Guarded(file)
    with guarded.reading_headers():
        archive: Any = tarfile.TarFile(fileobj=guarded)
    while True:
        with guarded.reading_headers():
            entry = archive.next()
        if entry is None:
            return
        if entry.size < 0:
            raise tarfile.ReadError("a size is below zero")
        archive.members.clear()
        archive.pax_headers.clear()  # they would pile up, and be copied to every file
        yield entry, archive.extractfile(entry) if entry.isfile() else None


class _Guarded:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._room: int | None = None
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    @contextmanager
    def reading_headers(self) -> Iterator[None]:
        self._room = _LARGEST_HEADERS
        try:
            yield
        except (ValueError, IndexError, OverflowError) as error:
            raise tarfile.ReadError("a header cannot be read") from error
        finally:
            self._room = None

    def read(self, size: int) -> bytes:
        if self._room is not None:
            if not 0 <= size <= self._room:
                raise TooLarge(f"A file's headers are over {_LARGEST_HEADERS >> 10} KiB")
            self._room -= size
        return self._file.read(size)
