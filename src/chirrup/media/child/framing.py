"""Ogg and raw AAC state no length, but each of their pieces does, which shows a cut."""

from collections.abc import Callable
from pathlib import Path

from chirrup.media.formats import tag_size

_LONGEST_HEADER = 27 + 255


def _ogg_page(head: bytes) -> int | None:
    if not b"OggS".startswith(head[:4]):
        return None
    segments = head[26] if len(head) > 26 else 0
    return 27 + segments + sum(head[27 : 27 + segments])


def _adts_frame(head: bytes) -> int | None:
    if head[0] != 0xFF or (len(head) > 1 and head[1] & 0xF6 != 0xF0):
        return None
    return max(7, int.from_bytes(head[3:6].ljust(3, b"\0")) >> 5 & 0x1FFF)


# By demuxer: the size of the piece that starts with these bytes, or None if none does.
PIECE_SIZES: dict[str, Callable[[bytes], int | None]] = {"ogg": _ogg_page, "aac": _adts_frame}


def check_pieces(source: Path, demuxer: str) -> None:
    """Recorders often leave out Ogg's mark for the end, and a tag may follow the last piece."""
    size_of, end = PIECE_SIZES[demuxer], source.stat().st_size
    with source.open("rb") as file:
        at = file.seek(tag_size(file.read(_LONGEST_HEADER)))
        while at < end and (size := size_of(file.read(_LONGEST_HEADER))):
            at = file.seek(at + size)
    if at > end:
        raise EOFError("Its last piece is cut short")
