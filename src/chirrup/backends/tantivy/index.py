"""Makes, changes and drops the slices in a folder. One process at a time writes to each."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from pathlib import Path

from chirrup.backends.disk import CannotWrite
from chirrup.backends.search import Damaged, Writer
from chirrup.backends.tantivy import slices
from chirrup.backends.tantivy.searching import Searches
from chirrup.backends.tantivy.slices import SliceWriter, failing_as
from chirrup.model.errors import Unavailable

_CANNOT_WRITE = "The search index cannot be written"


def _yield_to_requests() -> None:
    """A writer's threads inherit this, and its merges would otherwise take a core from requests."""
    if sys.platform == "linux":  # where each thread has a priority of its own
        os.nice(10)


class TantivyIndex(Searches):
    # See docs/search.md for the measurements.
    small_slice = 25_000
    large_slice = 400_000

    def __init__(self, folder: Path) -> None:
        slices.limit_memory()
        super().__init__(folder)
        self._opener = ThreadPoolExecutor(2, "chirrup-search", _yield_to_requests)

    async def create(self, name: str) -> None:
        with failing_as(Unavailable, _CANNOT_WRITE):
            await asyncio.to_thread(slices.create, self._folder / name)

    async def drop(self, name: str) -> None:
        self._readers.pop(name, None)
        await asyncio.to_thread(shutil.rmtree, self._folder / name, ignore_errors=True)

    @asynccontextmanager
    async def writing(self, name: str) -> AsyncIterator[Writer]:
        try:
            with failing_as(Unavailable, _CANNOT_WRITE):
                loop = asyncio.get_running_loop()
                writer = await loop.run_in_executor(self._opener, SliceWriter, self._folder / name)
                with closing(writer):
                    yield writer
                    await asyncio.to_thread(writer.commit)
        except CannotWrite:
            raise
        except Unavailable as error:
            await self._check(name)
            if name in self._damaged:
                raise Damaged from error
            raise
        self._expect_change(name)

    async def close(self) -> None:
        self._readers.clear()
        self._opener.shutdown(wait=False)
