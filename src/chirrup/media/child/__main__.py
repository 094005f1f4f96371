"""Carries out one order after another, within limits of time and memory."""

import os
import queue
import re
import resource
import signal
import sys
import threading
from pathlib import Path

import msgspec

from chirrup.backends.disk import FULL, disk_reason
from chirrup.media.child import pictures
from chirrup.media.formats import Format, format_of_file
from chirrup.media.orders import Answer, Order, Result
from chirrup.model.errors import Invalid

_LARGEST_FILE = 4 * 2**30
_OUT_OF_MEMORY = re.compile("(insufficient|out of|allocate) memory", re.IGNORECASE)


def main() -> None:
    niceness, memory = map(int, sys.argv[1:])
    os.nice(niceness)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[1] < _LARGEST_FILE:
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, _LARGEST_FILE))
    if sys.platform == "linux":  # no other system holds a process to it
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # a library that prints must not garble an answer
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines,), daemon=True).start()
    while True:
        order = msgspec.json.decode(lines.get(), type=Order)
        signal.alarm(order.seconds)  # unhandled, so it ends the process even inside a library
        answer = _answer(order)
        signal.alarm(0)
        answers.write(msgspec.json.encode(answer) + b"\n")


def _listen(lines: queue.SimpleQueue[bytes]) -> None:
    """Work stops the moment that the server does, however that ends."""
    for line in sys.stdin.buffer:
        lines.put(line)
    os._exit(0)


def _answer(order: Order) -> Answer:
    source = Path(order.source)
    format = format_of_file(source)
    try:
        return Answer(_carry_out(order, source, format))
    except Invalid as refusal:
        return Answer(refusal=str(refusal))
    except Exception as error:  # decoders fail in many ways
        if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
            return Answer(refusal="The file needs too much memory to process")
        if any(path.stat().st_size >= _LARGEST_FILE for path in Path(order.folder).iterdir()):
            return Answer(refusal=f"The file converts to over {_LARGEST_FILE >> 30} GiB")
        if reason := disk_reason(error, FULL):
            return Answer(disk_trouble=reason)
        return Answer(refusal=f"The {format.name} file is truncated or damaged", fault=repr(error))


def _carry_out(order: Order, source: Path, format: Format) -> Result:
    folder = Path(order.folder)
    is_film = not format.is_image or (order.purpose == "post" and pictures.is_film(source, format))
    if not is_film:
        return Result(pictures.make(source, format, folder, order.purpose))
    if order.purpose != "post":
        raise Invalid(f"The {order.purpose} must be a picture, not {format.name}")
    from chirrup.media.child import converting, probing  # a photo has no need of FFmpeg

    probe = probing.probe(source, format)
    if order.task == "take":
        return Result(probe.outline(), probe.is_slow)
    return Result(converting.convert(source, format, probe, folder))


main()
