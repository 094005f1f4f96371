"""The demo's pictures, drawn from boxes and discs."""

import random
import struct
import zlib
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

_SIDE = 720  # every measure below is a share of this
_Shape = NDArray[np.floating]  # how far each pixel lies outside it


class _Canvas:
    def __init__(self, width: float, top: str, bottom: str) -> None:
        self.x = np.arange(int(width * _SIDE), dtype=np.float32)[None, :] / _SIDE
        self.y = np.arange(_SIDE, dtype=np.float32)[:, None] / _SIDE
        fade = self.y[..., None] + 0 * self.x[..., None]
        self.pixels = _colour(top) * (1 - fade) + _colour(bottom) * fade

    def paint(self, colour: str, shape: _Shape) -> None:
        cover = np.clip(0.5 - shape * _SIDE, 0, 1)
        where = cover.nonzero()
        self.pixels[where] += (_colour(colour) - self.pixels[where]) * cover[where][:, None]

    def box(self, colour: str, x: float, y: float, width: float, height: float) -> None:
        """Around its centre."""
        self.paint(colour, np.maximum(abs(self.x - x) - width / 2, abs(self.y - y) - height / 2))

    def disc(self, colour: str, x: float, y: float, radius: float, squash: float = 1) -> None:
        self.paint(colour, np.hypot(self.x - x, (self.y - y) * squash) - radius)

    def hills(self, colour: str, level: float, height: float, phase: float) -> None:
        wave = np.sin(4 * self.x + phase) + 0.4 * np.sin(9 * self.x + 2 * phase)
        self.paint(colour, level + height * wave - self.y)

    def png(self) -> bytes:
        height, width, _ = self.pixels.shape
        rows = np.pad(self.pixels.astype(np.uint8).reshape(height, -1), ((0, 0), (1, 0)))
        chunks = (
            b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
            b"IDAT" + zlib.compress(rows.tobytes(), 1),
            b"IEND",
        )
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
        )


def _colour(text: str) -> NDArray[np.float32]:
    return np.array(list(bytes.fromhex(text)), np.float32)


def _door(paint: str, shade: str) -> _Canvas:
    canvas = _Canvas(1, "f1e4cf", "dcc7a8")
    canvas.box("8f887e", 0.5, 0.96, 1, 0.08)
    canvas.disc("fbf8f1", 0.5, 0.27, 0.21)
    canvas.disc("a9cfe0", 0.5, 0.27, 0.175)
    canvas.box("fbf8f1", 0.5, 0.59, 0.42, 0.66)
    canvas.box(paint, 0.5, 0.605, 0.35, 0.63)
    for x in 0.42, 0.58:
        for y in 0.44, 0.77:
            canvas.box(shade, x, y, 0.11, 0.22)
    canvas.box("e2b84c", 0.5, 0.605, 0.06, 0.018)
    canvas.disc("e2b84c", 0.645, 0.605, 0.014)
    return canvas


def _night() -> _Canvas:
    canvas, chance = _Canvas(1.5, "070b26", "3a3470"), random.Random(1)
    for _ in range(900):
        row, column = chance.randrange(_SIDE - 2), chance.randrange(int(1.5 * _SIDE) - 2)
        canvas.pixels[row : row + 2, column : column + 2] = 110 + 145 * chance.random() ** 2
    canvas.hills("141230", 0.84, 0.03, 1)
    canvas.disc("cfd3e6", 1.05, 0.72, 0.09)
    canvas.box("aeb3cc", 1.05, 0.8, 0.18, 0.16)
    canvas.box("141230", 1.07, 0.68, 0.025, 0.08)
    canvas.hills("0a0a1c", 0.9, 0.02, 4)
    return canvas


def _hills() -> _Canvas:
    canvas = _Canvas(1.5, "8fc3e8", "ffe2b8")
    canvas.disc("fff6d8", 1.1, 0.33, 0.09)
    for number, green in enumerate(("9db7b0", "6f9e86", "4a8060", "2f5f45")):
        canvas.hills(green, 0.5 + 0.12 * number, 0.045, 2.1 * number)
    return canvas


def _jar() -> _Canvas:
    canvas = _Canvas(1, "f6ead8", "e9d3b3")
    canvas.box("9a6b43", 0.5, 0.92, 1, 0.16)
    canvas.box("d5e4e6", 0.5, 0.61, 0.38, 0.48)
    canvas.box("c9a877", 0.5, 0.6, 0.34, 0.46)
    canvas.disc("d8bb8d", 0.5, 0.35, 0.23, squash=2)
    canvas.disc("d8bb8d", 0.69, 0.44, 0.04, squash=0.4)
    chance = random.Random(2)
    for _ in range(14):
        x, y = chance.uniform(0.37, 0.63), chance.uniform(0.5, 0.8)
        canvas.disc("ad8a58", x, y, chance.uniform(0.006, 0.016))
    return canvas


# Each with its alt text.
PICTURES: dict[str, tuple[Callable[[], _Canvas], str]] = {
    "green door": (partial(_door, "2f7d5b", "266649"), "A green door with a tiny letterbox"),
    "red door": (partial(_door, "c23b32", "a32f28"), "A red door under a round window"),
    "night": (_night, "An observatory on a ridge, under a sky full of stars"),
    "hills": (_hills, "Four rows of green hills in low sun"),
    "jar": (_jar, "Sourdough starter rising over the rim of its jar"),
}


@cache
def draw(name: str) -> bytes:
    """As a PNG."""
    return PICTURES[name][0]().png()
