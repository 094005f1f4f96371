"""Reads the boxes that MP4, MOV, HEIC and AVIF files are made of."""

from collections.abc import Iterator
from pathlib import Path

_ESSENTIAL = (b"mdat", b"moov", b"moof", b"meta")


class Reader:
    """Raises `EOFError` for anything that lies past its end."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._at = 0

    def take(self, count: int) -> bytes:
        if not 0 <= count <= len(self.data) - self._at:
            raise EOFError("A box runs past its end")
        self._at += count
        return self.data[self._at - count : self._at]

    def number(self, size: int, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), signed=signed)

    def version(self) -> int:
        """Skips the flags that follow it."""
        return self.number(4) >> 24

    def boxes(self) -> Iterator[tuple[bytes, "Reader"]]:
        while self._at < len(self.data):
            size, name = self.number(4), self.take(4)
            yield name, Reader(self.take(self.number(8) - 16 if size == 1 else size - 8))


def top_level(path: Path) -> Iterator[tuple[bytes, int, int]]:
    """Each box's name, and where its content starts and ends."""
    total = path.stat().st_size
    with path.open("rb") as file:
        at = 0
        while at + 8 <= total:
            file.seek(at)
            head = file.read(16)
            size, name, start = int.from_bytes(head[:4]) or total - at, head[4:8], at + 8
            if size == 1:
                size, start = int.from_bytes(head[8:]), at + 16
            at += size
            if not start <= at <= total:
                if name in _ESSENTIAL:
                    raise EOFError("The file ends inside a box")
                return  # some phones append data of their own
            yield name, start, at
