"""Copies a stored file to this machine, for a program that needs a path."""

import asyncio
from pathlib import Path

from chirrup.backends.files import files_of
from chirrup.model.settings import Settings


async def download(settings: Settings, key: str, target: Path) -> None:
    files = files_of(settings)
    with await asyncio.to_thread(target.open, "wb") as file:
        async for chunk in files.read(key, 0, await files.size(key)):
            await asyncio.to_thread(file.write, chunk)
