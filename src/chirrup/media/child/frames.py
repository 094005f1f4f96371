"""Hands a frame from FFmpeg to libvips."""

from typing import Any

import av
import pyvips


def image_of(frame: av.VideoFrame) -> Any:
    rgb = frame.reformat(format="rgb24", threads=1)
    plane = rgb.planes[0]
    padded = pyvips.Image.new_from_memory(bytes(plane), plane.line_size, rgb.height, 1, "uchar")
    return (
        padded.crop(0, 0, 3 * rgb.width, rgb.height).bandfold(factor=3).copy(interpretation="srgb")
    )
