"""Carries out one order after another, within limits of time and memory."""

import re
from pathlib import Path

from chirrup.backends.children import LARGEST_FILE, serve
from chirrup.backends.disk import FULL, disk_reason
from chirrup.media.child import pictures
from chirrup.media.formats import Format, format_of_file
from chirrup.media.orders import Answer, Order, Result
from chirrup.model.errors import Invalid

_OUT_OF_MEMORY = re.compile("(insufficient|out of|allocate) memory", re.IGNORECASE)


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
        if any(path.stat().st_size >= LARGEST_FILE for path in Path(order.folder).iterdir()):
            return Answer(refusal=f"The file converts to over {LARGEST_FILE >> 30} GiB")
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


serve(Order, _answer)
