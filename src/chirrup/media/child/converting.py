"""Video as H.264 and AAC in an MP4 that starts at once, and audio as M4A or MP3.

Only the picture and the sound are carried over, so tags and tracks of locations stay behind.
"""

import contextlib
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import av.filter

from chirrup.media.child import pictures
from chirrup.media.child.frames import Orientation, image_of
from chirrup.media.child.probing import (
    HDR_TRANSFERS,
    MOST_FRAMES_PER_SECOND,
    MOST_PIXELS,
    Probe,
    opened,
    packets_of,
)
from chirrup.media.formats import Format
from chirrup.model.media import Rendition

_THREADS = min(4, os.cpu_count() or 1)
_X264 = {"preset": "veryfast", "crf": "23", "maxrate": "8M", "bufsize": "16M"}
_TICK = Fraction(1, 90_000)
_BT709 = 1
_UNSPECIFIED = 2
_AAC_RATES = (44_100, 48_000)
_ONTO_WHITE = [
    ("format", "gbrap"),
    ("negate", None),
    ("premultiply", "inplace=1"),
    ("negate", None),
]
_SEI, _RECOVERY_POINT = 6, b"\6"  # a kind of H.264 unit, and the one message that players need
_POSTER_SECONDS = 1.0  # many videos fade in from black


def convert(source: Path, format: Format, probe: Probe, folder: Path) -> Rendition:
    with opened(source, format) as container:
        video, audio = (
            None if index is None else container.streams[index]
            for index in (probe.video, probe.audio)
        )
        sound = audio.codec_context.name if audio else None
        is_mp3 = not video and sound == "mp3float"
        path = folder / f"{pictures.new_name()}.{'mp4' if video else 'mp3' if is_mp3 else 'm4a'}"
        options = {} if is_mp3 else {"movflags": "+faststart"}
        with av.open(str(path), "w", "mp3" if is_mp3 else "mp4", options) as output:
            tracks: dict[int, _Copy | _Video | _Audio] = {}
            if video and probe.copies_video:
                tracks[video.index] = _H264Copy(output, video)
            elif video:
                tracks[video.index] = _Video(output, video, _first_frame(source, format, probe))
            if audio:
                is_fit = is_mp3 or (sound == "aac" and not probe.is_trimmed)
                tracks[audio.index] = (_Copy if is_fit else _Audio)(output, audio)
            for packet in packets_of(container, [container.streams[index] for index in tracks]):
                output.mux(tracks[packet.stream.index].packets(packet))
    bit_rate = round(8 * path.stat().st_size / probe.seconds)
    seconds = round(probe.seconds, 3)
    if not video:
        return Rendition("audio", path.name, seconds=seconds, bit_rate=bit_rate)
    poster, rate = _poster(path, 0 if probe.kind == "gifv" else probe.seconds)
    made = Rendition(probe.kind, path.name, poster.width, poster.height, seconds, rate, bit_rate)
    return made.previewed_by(pictures.previews(poster, folder))


class _Copy:
    def __init__(self, output: Any, source: Any) -> None:
        self._stream = output.add_stream_from_template(source, opaque=True)

    def packets(self, packet: Any) -> list[Any]:
        if not packet.size:
            return []
        packet.stream = self._stream
        return [packet]


class _H264Copy(_Copy):
    """Without the notes between its frames, where drones and dashboard cameras put their place."""

    def __init__(self, output: Any, source: Any) -> None:
        super().__init__(output, source)
        self._length_bytes = (source.codec_context.extradata[4] & 3) + 1

    def packets(self, packet: Any) -> list[Any]:
        kept = b"".join(self._without_notes(bytes(packet)))
        if len(kept) != packet.size:
            whole, packet = packet, av.Packet(kept)
            for name in "time_base", "pts", "dts", "duration", "is_keyframe":
                setattr(packet, name, getattr(whole, name))
        return super().packets(packet)

    def _without_notes(self, units: bytes) -> Iterator[bytes]:
        at = 0
        while (start := at + self._length_bytes) < len(units):
            end = start + int.from_bytes(units[at:start])
            if units[start] & 31 != _SEI or units[start + 1 : start + 2] == _RECOVERY_POINT:
                yield units[at:end]
            at = end


class _Audio:
    def __init__(self, output: Any, source: Any) -> None:
        decoder = source.codec_context
        is_mono = decoder.channels == 1
        rate = decoder.rate if decoder.rate in _AAC_RATES else _AAC_RATES[-1]
        self._stream = output.add_stream("aac", rate, layout="mono" if is_mono else "stereo")
        self._stream.codec_context.bit_rate = 96_000 if is_mono else 160_000

    def packets(self, packet: Any) -> list[Any]:
        frames = packet.decode() if packet.size else [*packet.decode(), None]
        return [made for frame in frames for made in self._stream.encode(frame)]


class _Video:
    def __init__(self, output: Any, source: Any, first: Any) -> None:
        source.codec_context.thread_type, source.codec_context.thread_count = "AUTO", _THREADS
        self._orientation = Orientation.of(first)
        width = first.width * float(source.sample_aspect_ratio or 1)
        fitted = pictures.fitted(width, first.height, MOST_PIXELS)
        self._size = [max(2, side - side % 2) for side in fitted]
        rate = min(source.guessed_rate or 30, MOST_FRAMES_PER_SECOND)
        self._stream = output.add_stream("libx264", rate, _X264)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = self._size[:: -1 if self._orientation.is_transposed else 1]
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = self._stream.time_base = _TICK
        encoder.thread_type, encoder.thread_count = "FRAME", _THREADS
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
        self._shape: object = None
        self._next_time = float("-inf")
        self._durations: dict[int, int] = {}

    def packets(self, packet: Any) -> list[Any]:
        made = [each for frame in packet.decode() for each in self._encode(frame)]
        if not packet.size:
            made += self._stream.encode(None)
        for each in made:  # or an animation would lose the pause on its last frame
            each.duration = self._durations.pop(each.pts, 0)
        return made

    def _encode(self, frame: Any) -> Iterator[Any]:
        if frame.time is None or frame.time < self._next_time:
            return
        gap = 1 / MOST_FRAMES_PER_SECOND
        self._next_time = max(self._next_time, frame.time - gap / 2) + gap
        pts, duration = (round(n * frame.time_base / _TICK) for n in (frame.pts, frame.duration))
        self._durations[pts] = duration
        shape = frame.width, frame.height, frame.format.name
        if shape != self._shape:  # a recording from a browser changes size as it goes
            self._shape, self._graph = shape, self._filters(frame)
        self._graph.push(frame)
        frame = self._graph.pull()
        frame.pts, frame.time_base = pts, _TICK
        frame.pict_type = 0  # the encoder chooses its own key frames
        yield from self._stream.encode(frame)

    def _filters(self, frame: Any) -> Any:
        scale = "{}:{}:out_color_matrix=bt709:out_range=tv".format(*self._size)
        if frame.color_trc in HDR_TRANSFERS:
            scale += ":out_primaries=bt709:out_transfer=bt709:intent=perceptual"
        elif frame.colorspace == _UNSPECIFIED and frame.height >= 720:
            scale += ":in_color_matrix=bt709"  # as players assume
        graph = av.filter.Graph()
        graph.threads = _THREADS
        buffer = graph.add_buffer(
            width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
        )
        steps = [("scale", scale), ("format", "yuv420p"), *self._orientation.filters()]
        if frame.format.has_palette or any(each.is_alpha for each in frame.format.components):
            steps = [*_ONTO_WHITE, *steps]
        filters = [graph.add(*step) for step in (*steps, ("setsar", "1"), ("buffersink", None))]
        graph.link_nodes(buffer, *filters).configure()
        return graph


def _first_frame(source: Path, format: Format, probe: Probe) -> Any:
    with opened(source, format) as container:
        return next(container.decode(container.streams[probe.video]))


def _poster(path: Path, seconds: float) -> tuple[Any, float]:
    """Upright, with the frame rate. It is taken from the file made, which shows that it plays."""
    with av.open(str(path), "r", "mov") as container:
        stream = container.streams.video[0]
        with contextlib.closing(container.decode(stream)) as frames:  # type: ignore[type-var]
            frame: Any = next(frames)
            orientation = Orientation.of(frame)
            until = frame.time + min(_POSTER_SECONDS, seconds / 3)
            while frame.time < until and (later := next(frames, None)):
                frame = later
        image = image_of(frame)
        if (aspect := float(stream.sample_aspect_ratio or 1)) != 1:
            image = image.resize(aspect, vscale=1)
        return orientation.applied_to(image), round(float(stream.average_rate or 0), 2)
