"""Child processes that do the decoding, so that no file can stall or crash the server."""

import asyncio
import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec

from chirrup.backends.disk import CannotWrite
from chirrup.media.orders import Answer, Order, Result
from chirrup.model.errors import Invalid

MEMORY_BYTES = 3 * 2**30
# Or glibc keeps the memory of one picture while it takes more for the next.
MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": str(2**18), "MALLOC_ARENA_MAX": "1"}

_IDLE_SECONDS = 60
_INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "TMPDIR")  # and no secrets

log = logging.getLogger(__name__)


class Crashed(Exception):
    """The child died. The file may be to blame, or the machine."""


class _Child:
    def __init__(self, niceness: int) -> None:
        command = [sys.executable, "-P", "-m", "chirrup.media.child"]
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.process = subprocess.Popen(
            [*command, str(niceness), str(MEMORY_BYTES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | MALLOC_SETTINGS,
            process_group=0,  # Ctrl-C is for the server; a child ends when its input does
        )

    def ask(self, order: Order) -> bytes:
        """Empty if the child died."""
        orders, answers = self.process.stdin, self.process.stdout
        assert orders
        assert answers
        with contextlib.suppress(BrokenPipeError):
            os.write(orders.fileno(), msgspec.json.encode(order) + b"\n")
        return answers.readline()

    def end(self) -> int:
        self.process.kill()
        self.process.communicate()
        return self.process.returncode


class Children:
    """Runs so many orders at once. A child is started when needed, and ends after a rest."""

    def __init__(self, count: int, niceness: int) -> None:
        self._threads = ThreadPoolExecutor(count, "media")
        self._niceness = niceness
        self._resting: list[tuple[_Child, threading.Timer]] = []
        self._lock = threading.Lock()

    async def run(self, order: Order) -> Result:
        working: list[_Child] = []
        try:
            return await asyncio.wrap_future(self._threads.submit(self._run, order, working))
        except asyncio.CancelledError:
            for child in working:
                child.process.kill()
            raise

    def _run(self, order: Order, working: list[_Child]) -> Result:
        child = self._wake()
        working.append(child)
        line = child.ask(order)
        working.clear()
        if not line.endswith(b"\n"):
            if (status := child.end()) == -signal.SIGALRM:
                raise Invalid(f"The file takes more than {order.seconds} seconds to process")
            raise Crashed(f"A media process ended with status {status}")
        self._rest(child)
        answer = msgspec.json.decode(line, type=Answer)
        if answer.disk_trouble:
            raise CannotWrite(answer.disk_trouble, "converted media")
        if answer.fault:
            log.info("%s: %s", answer.refusal, answer.fault)
        if answer.result is None:
            raise Invalid(answer.refusal)
        return answer.result

    def _wake(self) -> _Child:
        with self._lock:
            while self._resting:
                child, timer = self._resting.pop()
                timer.cancel()
                if child.process.poll() is None:
                    return child
                child.end()
        return _Child(self._niceness)

    def _rest(self, child: _Child) -> None:
        def dismiss() -> None:
            with self._lock:
                if (child, timer) in self._resting:
                    self._resting.remove((child, timer))
                    child.end()

        timer = threading.Timer(_IDLE_SECONDS, dismiss)
        timer.daemon = True
        with self._lock:
            self._resting.append((child, timer))
        timer.start()


# Apart, so that a long video keeps neither a photo nor a short clip waiting.
FOR_PICTURES = Children(2, niceness=5)
FOR_QUICK_VIDEO = Children(1, niceness=10)
FOR_SLOW_VIDEO = Children(1, niceness=10)
