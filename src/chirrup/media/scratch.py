"""Folders for files in the making. They are in the data folder, as /tmp may be memory."""

import asyncio
import contextlib
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import IO

from chirrup.backends.disk import give_to_owner, writing_to_disk
from chirrup.model.settings import Settings

FOLDER_NAME = "scratch"

_ABANDONED_SECONDS = 6 * 3600  # longer than any conversion may take


@contextlib.asynccontextmanager
async def scratch_folder(settings: Settings) -> AsyncIterator[str]:
    with writing_to_disk(f"in {_root(settings)}"):
        folder = await asyncio.to_thread(_new_folder, settings)
        try:
            yield folder
        finally:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


@contextlib.contextmanager
def nameless_file(settings: Settings) -> Iterator[IO[bytes]]:
    """For what is large: its space comes back when the process ends, however that happens."""
    with writing_to_disk(f"in {_root(settings)}"):
        _root(settings).mkdir(mode=0o700, parents=True, exist_ok=True)
        give_to_owner(_root(settings), settings.data)
        with tempfile.TemporaryFile(dir=_root(settings)) as file:
            yield file


def spare_bytes(settings: Settings) -> int:
    """What one piece of work may take of the disk, so that the rest of the server goes on."""
    return shutil.disk_usage(settings.data).free // 2 if settings.data.exists() else sys.maxsize


def clear_abandoned(settings: Settings) -> None:
    """A crash leaves files as they were sent, metadata and all."""
    for folder in _root(settings).glob("*/"):
        with contextlib.suppress(FileNotFoundError):
            touched = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
            if touched < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(folder)


def _new_folder(settings: Settings) -> str:
    clear_abandoned(settings)  # a cluster's web machine runs no job that would
    _root(settings).mkdir(mode=0o700, parents=True, exist_ok=True)
    return tempfile.mkdtemp(dir=_root(settings))


def _root(settings: Settings) -> Path:
    return settings.data / FOLDER_NAME
