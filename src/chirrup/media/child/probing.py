"""Opens video and audio, and checks them against the limits without converting anything."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import av
from av.stream import Disposition

from chirrup.media.child.boxes import top_level
from chirrup.media.child.framing import PIECE_SIZES, check_pieces
from chirrup.media.child.pictures import check_animation
from chirrup.media.formats import Format, head_after_tag
from chirrup.model import media as limits
from chirrup.model.errors import Invalid
from chirrup.model.media import MediaKind, Rendition

MOST_PIXELS = 1920 * 1088
MOST_FRAMES_PER_SECOND = 60
HDR_TRANSFERS = (16, 18)  # PQ and HLG

_DECODERS = (
    *("h264", "hevc", "vp8", "vp9", "libdav1d", "mpeg4", "h263", "prores", "mjpeg", "gif", "apng"),
    *("aac", "mp3float", "opus", "vorbis", "flac", "alac", "ac3", "eac3", "amrnb", "amrwb"),
    *("pcm_u8", "pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_s32le", "pcm_f32le"),
    *("pcm_alaw", "pcm_mulaw"),
)
_MOST_COPIED_BITS_PER_SECOND = 25_000_000
_LONGEST_GIFV_SECONDS = 60
_QUICK_PIXELS = 30 * 30 * MOST_PIXELS  # half a minute of HD
_QUICK_AUDIO_SECONDS = 600
_PADDING_SECONDS = 0.1  # what an encoder may add to a track, and have players skip
_GIF_DEFAULT_DELAY = 10  # hundredths of a second
_UNKNOWN_WAV_SIZE = 2**31 - 2**16  # and above: what a recorder writes before it knows
_ENDINGS = {"gif": b";", "apng": b"IEND\xaeB`\x82"}
# PyAV 18, the last for Python 3.11, must be told to accept tags that are not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}


class Probe(NamedTuple):
    kind: MediaKind
    video: int | None  # the streams' numbers
    audio: int | None
    seconds: float
    frames: int = 0
    pixels: int = 0
    copies_video: bool = False
    is_trimmed: bool = False  # it still holds what was cut off, which a copy would show

    @property
    def is_slow(self) -> bool:
        is_heavy = not self.copies_video and self.frames * self.pixels > _QUICK_PIXELS
        return is_heavy or self.seconds > _QUICK_AUDIO_SECONDS

    def outline(self) -> Rendition:
        return Rendition(self.kind, seconds=round(self.seconds, 3))


@contextmanager
def opened(source: Path, format: Format) -> Iterator[Any]:
    """FFmpeg is told the format and given an open file, and may open nothing itself."""
    options = {
        "protocol_whitelist": "none",
        "format_whitelist": str(format.demuxer),
        "codec_whitelist": ",".join(_DECODERS),
        "max_pixels": str(2 * limits.MAX_VIDEO_PIXELS),
    }
    with (
        source.open("rb") as file,
        av.open(file, "r", format.demuxer, options, io_open=_refuse, **_ANY_TAGS) as container,
    ):
        for stream in container.streams.video:
            if stream.codec_context:
                stream.codec_context.options = {"max_pixels": options["max_pixels"]}
        yield container


def probe(source: Path, format: Format) -> Probe:
    _check_whole(source, format)
    with opened(source, format) as container:
        video, audio = _chosen_streams(container)
        width, height = (video.codec_context.width, video.codec_context.height) if video else (0, 0)
        if width * height > limits.MAX_VIDEO_PIXELS:
            raise Invalid(f"The video is {width}x{height}, over the limit of 8K")
        longest = limits.MAX_VIDEO_SECONDS if video else limits.MAX_AUDIO_SECONDS
        seconds, frames, is_trimmed = _measure(container, video, audio, longest)
        declared = ((container.duration or 0) - (container.start_time or 0)) / av.time_base
        if _states_duration(source, format) and seconds < 0.95 * declared - 0.1:
            raise EOFError("It is shorter than it says")
        if not video:
            return Probe("audio", None, audio.index, seconds, is_trimmed=is_trimmed)
        if format.is_image:
            check_animation(width, height, frames)
        rate = (frames - 1) / seconds
        if rate > limits.MAX_FRAME_RATE:
            raise Invalid(
                f"The video has {rate:.0f} frames a second, "
                f"over the limit of {limits.MAX_FRAME_RATE}"
            )
        is_loop = format.is_image or (not audio and seconds <= _LONGEST_GIFV_SECONDS)
        is_light = (
            rate <= MOST_FRAMES_PER_SECOND + 1
            and 8 * source.stat().st_size / seconds <= _MOST_COPIED_BITS_PER_SECOND
        )
        return Probe(
            "gifv" if is_loop else "video",
            video.index,
            audio.index if audio else None,
            seconds,
            frames,
            width * height,
            copies_video=is_light and not is_trimmed and _plays_everywhere(video.codec_context),
            is_trimmed=is_trimmed,
        )


def packets_of(container: Any, streams: list[Any]) -> Iterator[Any]:
    """Browsers slow a GIF that asks for a hundredth of a second a frame, and GIFs count on it."""
    is_gif, time = container.format.name == "gif", 0
    for packet in container.demux(streams):
        if is_gif and packet.size:
            packet.pts = packet.dts = time
            packet.duration = packet.duration if packet.duration > 1 else _GIF_DEFAULT_DELAY
            time += packet.duration
        yield packet


def _refuse(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise Invalid("The file refers to another file")


def _check_whole(source: Path, format: Format) -> None:
    if format.demuxer == "mov":
        list(top_level(source))
    elif format.demuxer in PIECE_SIZES:
        check_pieces(source, format.demuxer)
    elif format.demuxer == "wav":
        with source.open("rb") as file:
            size = int.from_bytes(file.read(8)[4:], "little")
        if source.stat().st_size < size < _UNKNOWN_WAV_SIZE:
            raise EOFError("It is smaller than it says")
    elif ending := _ENDINGS.get(str(format.demuxer)):
        with source.open("rb") as file:
            file.seek(max(0, source.stat().st_size - 256))
            if not file.read().rstrip(b"\0\r\n ").endswith(ending):
                raise EOFError("Its ending is missing")


def _states_duration(source: Path, format: Format) -> bool:
    """Where a file does not, FFmpeg estimates one."""
    if format.demuxer != "mp3":
        return format.demuxer in ("matroska", "flac")
    first_frame = head_after_tag(source)
    return b"Xing" in first_frame or b"Info" in first_frame


def _chosen_streams(container: Any) -> tuple[Any, Any]:
    videos = [
        each for each in container.streams.video if not each.disposition & Disposition.attached_pic
    ]
    videos.sort(key=lambda each: -each.frames)  # an animated AVIF starts with a still
    video, audio = _first_known(videos), _first_known(container.streams.audio)
    if not (video or audio):
        raise Invalid("The file holds neither video nor sound")
    return video, audio


def _first_known(streams: Any) -> Any:
    """A phone may add a track of spatial sound, which only its maker can decode."""
    known = [
        each for each in streams if each.codec_context and each.codec_context.name in _DECODERS
    ]
    if streams and not known:
        raise Invalid(f"The file's {streams[0].type} is in a codec that is not accepted")
    return known[0] if known else None


def _measure(container: Any, video: Any, audio: Any, longest: int) -> tuple[float, int, bool]:
    """Seconds, frames, and whether it is trimmed.

    They come from the packets: a header can lie, and a browser's gives no length.
    """
    first, last, frames = float("inf"), float("-inf"), 0
    skipped: Counter[int] = Counter()  # seconds, by stream
    for packet in packets_of(container, [stream for stream in (video, audio) if stream]):
        if packet.is_discard:
            skipped[packet.stream.index] += (packet.duration or 0) * packet.time_base
        if packet.pts is None or packet.is_discard:
            continue
        frames += packet.stream is video
        tick = float(packet.time_base)
        first = min(first, packet.pts * tick)
        last = max(last, (packet.pts + (packet.duration or 1)) * tick)
        if last - first > longest + 1:
            raise Invalid(f"The recording is longer than the limit of {longest // 60} minutes")
    if last <= first or (video and not (frames and video.codec_context.width)):
        raise EOFError("It has no frames")
    return last - first, frames, max(skipped.values(), default=0) > _PADDING_SECONDS


def _plays_everywhere(codec: Any) -> bool:
    return bool(
        codec.name == "h264"
        and (codec.extradata or b"").startswith(b"\1")  # its units are laid out as in an MP4
        and codec.pix_fmt in ("yuv420p", "yuvj420p")
        and codec.width * codec.height <= MOST_PIXELS
        and codec.color_trc not in HDR_TRANSFERS
    )
