"""Folders for files in the making. They are in the data folder, as /tmp may be memory."""

import asyncio
import contextlib
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path

from chirrup.model.settings import Settings

_ABANDONED_SECONDS = 6 * 3600  # longer than any conversion may take


@contextlib.asynccontextmanager
async def scratch_folder(settings: Settings) -> AsyncIterator[str]:
    folder = await asyncio.to_thread(_new_folder, settings.data / "scratch")
    try:
        yield folder
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def _new_folder(root: Path) -> str:
    """Also clears what a crash has left."""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in root.glob("*/"):
        with contextlib.suppress(FileNotFoundError):
            touched = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
            if touched < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(folder)
    return tempfile.mkdtemp(dir=root)
