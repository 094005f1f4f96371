"""Child processes for heavy work, so that no input can stall or crash the server."""

import asyncio
import contextlib
import os
import queue
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn, Protocol, TypeVar

import msgspec

LARGEST_FILE = 4 * 2**30
MEMORY_BYTES = 3 * 2**30
# Or glibc keeps the memory of one picture while it takes more for the next.
MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": str(2**18), "MALLOC_ARENA_MAX": "1"}

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
_INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "TMPDIR")  # and no secrets


class Order(Protocol):
    """A struct. It goes to the child as JSON."""

    @property
    def seconds(self) -> int: ...


T = TypeVar("T", bound=Order)


class Crashed(Exception):
    """The child died. The input may be to blame, or the machine."""


class TimedOut(Crashed):
    """The order took more than its seconds."""


class _Child:
    def __init__(self, module: str, niceness: int) -> None:
        command = [sys.executable, "-P", "-m", module]
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.process = subprocess.Popen(
            [*command, str(niceness), str(MEMORY_BYTES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | MALLOC_SETTINGS | _ONE_THREAD,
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

    def __init__(self, module: str, count: int, niceness: int, idle_seconds: int = 60) -> None:
        self._threads = ThreadPoolExecutor(count, module)
        self._module = module
        self._idle_seconds = idle_seconds
        self._niceness = niceness
        self._resting: list[tuple[_Child, threading.Timer]] = []
        self._lock = threading.Lock()

    async def ask(self, order: Order) -> bytes:
        """The answer, as JSON."""
        working: list[_Child] = []
        try:
            return await asyncio.wrap_future(self._threads.submit(self._run, order, working))
        except asyncio.CancelledError:
            for child in working:
                child.process.kill()
            raise

    def _run(self, order: Order, working: list[_Child]) -> bytes:
        child = self._wake()
        working.append(child)
        line = child.ask(order)
        working.clear()
        if not line.endswith(b"\n"):
            if (status := child.end()) == -signal.SIGALRM:
                raise TimedOut(f"{self._module} took more than {order.seconds} seconds")
            raise Crashed(f"{self._module} ended with status {status}")
        self._rest(child)
        return line

    def _wake(self) -> _Child:
        with self._lock:
            while self._resting:
                child, timer = self._resting.pop()
                timer.cancel()
                if child.process.poll() is None:
                    return child
                child.end()
        return _Child(self._module, self._niceness)

    def _rest(self, child: _Child) -> None:
        def dismiss() -> None:
            with self._lock:
                if (child, timer) in self._resting:
                    self._resting.remove((child, timer))
                    child.end()

        timer = threading.Timer(self._idle_seconds, dismiss)
        timer.daemon = True
        with self._lock:
            self._resting.append((child, timer))
        timer.start()


def serve(kind: type[T], answer_to: Callable[[T], object]) -> NoReturn:
    """The child's side: carries out one order after another, within limits of time and memory."""
    niceness, memory = map(int, sys.argv[1:])
    os.nice(niceness)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[1] < LARGEST_FILE:
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    if sys.platform == "linux":  # no other system holds a process to it
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # a library that prints must not garble an answer
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines,), daemon=True).start()
    while True:
        order = msgspec.json.decode(lines.get(), type=kind)
        signal.alarm(order.seconds)  # unhandled, so it ends the process even inside a library
        answer = answer_to(order)
        signal.alarm(0)
        answers.write(msgspec.json.encode(answer) + b"\n")


def _listen(lines: queue.SimpleQueue[bytes]) -> None:
    """Work stops the moment that the server does, however that ends."""
    for line in sys.stdin.buffer:
        lines.put(line)
    os._exit(0)
