"""Waits for what other tasks and processes will bring about."""

import asyncio
import time

_PATIENCE_SECONDS = 60


async def until(condition, what):
    """Waits for a function, plain or async, to give something true."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (await result if asyncio.iscoroutine(result := condition()) else result):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}"
        await asyncio.sleep(0.02)
