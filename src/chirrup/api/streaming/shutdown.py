"""Ends open streams when the process is told to stop."""

import asyncio
import signal
from types import FrameType

from chirrup.core import Core
from chirrup.reads.live.hub import hub_of


def end_streams_on_signal(core: Core) -> None:
    """The server waits for open responses before it tells the app to shut down."""
    loop, hub = asyncio.get_running_loop(), hub_of(core)

    def end_streams(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(hub.close)
        if callable(servers_own := earlier[number]):
            servers_own(number, frame)

    stopping: tuple[int, ...] = (signal.SIGINT, signal.SIGTERM)
    earlier = {number: signal.getsignal(number) for number in stopping}
    for number in stopping:
        signal.signal(number, end_streams)
