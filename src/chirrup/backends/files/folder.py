"""Media in the data folder."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from chirrup.backends.files import CHUNK

FOLDER_NAME = "media"


class FolderFiles:
    def __init__(self, data: Path) -> None:
        self._root = data / FOLDER_NAME

    async def put(self, key: str, source: Path) -> None:
        await asyncio.to_thread(self._put, self._path(key), source)

    async def size(self, key: str) -> int:
        return self._path(key).stat().st_size

    async def read(self, key: str, start: int, end: int) -> AsyncIterator[bytes]:
        with self._path(key).open("rb", buffering=0) as file:
            for at in range(start, end, CHUNK):
                yield await asyncio.to_thread(os.pread, file.fileno(), min(CHUNK, end - at), at)

    async def delete(self, key: str) -> None:
        await asyncio.to_thread(self._path(key).unlink, missing_ok=True)

    async def delete_folder(self, folder: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.rmtree, self._path(folder))

    def everything(self) -> Iterator[tuple[str, Path]]:
        for path in self._root.glob("*/*/[!.]*"):
            yield f"{path.parent.name}/{path.name}", path

    def _path(self, key: str) -> Path:
        return self._root / key[:2] / key

    def _put(self, path: Path, source: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}")
        shutil.copyfile(source, partial)
        _sync(partial)
        partial.rename(path)
        for folder in path.parents[:4]:  # any of them may have a new entry
            _sync(folder)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
