"""Hands a frame from FFmpeg to libvips, and turns it upright in either."""

import struct
from typing import Any, NamedTuple, Self

import av
import pyvips


class Orientation(NamedTuple):
    """What a player does to a frame, in this order. A front camera's may be mirrored."""

    is_transposed: bool = False
    flips_across: bool = False
    flips_down: bool = False

    @classmethod
    def of(cls, frame: Any) -> Self:
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return cls()
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def filters(self) -> list[tuple[str, str | None]]:
        steps = ("transpose", "cclock_flip"), ("hflip", None), ("vflip", None)
        return [step for step, is_needed in zip(steps, self, strict=True) if is_needed]

    def applied_to(self, image: Any) -> Any:
        image = image.rot90().fliphor() if self.is_transposed else image
        image = image.fliphor() if self.flips_across else image
        return image.flipver() if self.flips_down else image


def image_of(frame: av.VideoFrame) -> Any:
    rgb = frame.reformat(format="rgb24", threads=1)
    plane = rgb.planes[0]
    padded = pyvips.Image.new_from_memory(bytes(plane), plane.line_size, rgb.height, 1, "uchar")
    return (
        padded.crop(0, 0, 3 * rgb.width, rgb.height).bandfold(factor=3).copy(interpretation="srgb")
    )
