"""Where media is kept. A key is `folder/name`, and the file under it never changes."""

from collections.abc import AsyncIterator
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from chirrup.model.settings import Settings

CHUNK = 2**20


class Files(Protocol):
    """Reading a key that is missing raises `FileNotFoundError`."""

    async def put(self, key: str, source: Path) -> None:
        """Returns once the file would survive a power cut. No reader ever sees a part of it."""

    async def size(self, key: str) -> int: ...

    def read(self, key: str, start: int, end: int) -> AsyncIterator[bytes]: ...

    async def delete(self, key: str) -> None:
        """One that is missing changes nothing."""

    async def delete_folder(self, folder: str) -> None: ...

    async def move_folder(self, old: str, new: str) -> None:
        """One that is missing changes nothing, so it can be repeated."""


def files_of(settings: Settings) -> Files:
    return _opened(settings.s3_url, settings.data)


@lru_cache(maxsize=8)
def _opened(s3_url: str, data: Path) -> Files:
    if s3_url:
        from chirrup.backends.files.s3 import S3Files

        return S3Files(s3_url)
    from chirrup.backends.files.folder import FolderFiles

    return FolderFiles(data)
