"""Media in the data folder."""

import asyncio
import contextlib
import fcntl
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from chirrup.backends.disk import give_to_owner, sync, writing_to_disk
from chirrup.backends.files import CHUNK

FOLDER_NAME = "media"
KEPT = ".kept"  # what is deleted during a backup, whose copy of the database may still name it


class FolderFiles:
    def __init__(self, data: Path) -> None:
        self._root = data / FOLDER_NAME

    async def put(self, key: str, source: Path) -> None:
        with writing_to_disk(f"in {self._root}"):
            await asyncio.to_thread(self._put, self._path(key), source)

    async def size(self, key: str) -> int:
        return self._path(key).stat().st_size

    async def read(self, key: str, start: int, end: int) -> AsyncIterator[bytes]:
        with self._path(key).open("rb", buffering=0) as file:
            for at in range(start, end, CHUNK):
                yield await asyncio.to_thread(os.pread, file.fileno(), min(CHUNK, end - at), at)

    async def delete(self, key: str) -> None:
        await asyncio.to_thread(self._delete, self._path(key))

    async def delete_folder(self, folder: str) -> None:
        await asyncio.to_thread(self._delete, self._path(folder))

    async def move_folder(self, old: str, new: str) -> None:
        await asyncio.to_thread(self._move, self._path(old), self._path(new))

    def everything(self) -> Iterator[tuple[str, Path]]:
        for path in self._root.glob("??/*/[!.]*"):
            yield f"{path.parent.name}/{path.name}", path

    @contextlib.contextmanager
    def keeping_deleted(self) -> Iterator[None]:
        """Meanwhile, `kept` finds what any process deletes or moves."""
        if not self._root.exists():
            if not os.access(self._root.parent, os.W_OK):
                yield  # there is no media, and none can come
                return
            self._root.mkdir()
            give_to_owner(self._root, self._root.parent)
        with self._locked(fcntl.LOCK_EX):
            try:
                yield
            finally:
                shutil.rmtree(self._root / KEPT, ignore_errors=True)

    def kept(self) -> Iterator[tuple[Path, Path]]:
        """Where each file was, and where it is."""
        for path in (self._root / KEPT).glob("*/[!.]*"):
            yield self._path(f"{path.parent.name}/{path.name}"), path

    def _delete(self, path: Path) -> None:
        with self._taking(path):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _move(self, old: Path, new: Path) -> None:
        """File by file, as a restored backup may have both folders."""
        with self._taking(old):
            for file in list(old.iterdir()):
                new.mkdir(parents=True, exist_ok=True)
                file.rename(new / file.name)
            for folder in (new, new.parent, self._root):
                sync(folder)
            shutil.rmtree(old)

    @contextlib.contextmanager
    def _taking(self, path: Path) -> Iterator[None]:
        """Around taking a file or folder away. One that is missing changes nothing."""
        with (
            writing_to_disk(f"in {self._root}"),
            contextlib.suppress(FileNotFoundError),
            contextlib.ExitStack() as stack,
        ):
            if not self._root.exists() or stack.enter_context(
                self._locked(fcntl.LOCK_SH | fcntl.LOCK_NB)
            ):
                shutil.rmtree(self._root / KEPT, ignore_errors=True)  # of a backup that was killed
            else:
                for file in path.glob("*") if path.is_dir() else [path]:
                    kept = self._root / KEPT / file.parent.name
                    kept.mkdir(parents=True, exist_ok=True)
                    with contextlib.suppress(FileExistsError, FileNotFoundError):
                        (kept / file.name).hardlink_to(file)
            yield

    @contextlib.contextmanager
    def _locked(self, how: int) -> Iterator[bool]:
        descriptor = os.open(self._root, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, how)
            except BlockingIOError:
                yield False
            else:
                yield True
        finally:
            os.close(descriptor)

    def _path(self, key: str) -> Path:
        return self._root / key[:2] / key

    def _put(self, path: Path, source: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}")
        try:
            shutil.copyfile(source, partial)
            sync(partial)
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)  # half a file would keep a full disk full
        for folder in path.parents[:4]:  # any of them may have a new entry
            sync(folder)
