"""The formats that are accepted, told from a file's first bytes and never from its name."""

import re
from pathlib import Path
from typing import NamedTuple

from chirrup.model.errors import Invalid
from chirrup.model.media import MAX_IMAGE_BYTES, MAX_VIDEO_BYTES

HEAD_BYTES = 64


class Format(NamedTuple):
    name: str
    signature: bytes
    mime_types: tuple[str, ...]
    demuxer: str | None = None  # FFmpeg's, if it can move or sound

    @property
    def is_image(self) -> bool:
        return self.mime_types[0].startswith("image/")

    @property
    def max_bytes(self) -> int:
        return MAX_IMAGE_BYTES if self.is_image else MAX_VIDEO_BYTES


_MP4_TYPES = ("video/mp4", "video/quicktime", "video/3gpp", "audio/mp4", "audio/m4a", "audio/x-m4a")
FORMATS = (
    Format("JPEG", rb"\xff\xd8\xff", ("image/jpeg",)),
    Format("PNG", rb"\x89PNG\r\n", ("image/png",), "apng"),
    Format("GIF", rb"GIF8[79]a", ("image/gif",), "gif"),
    Format("WebP", rb"RIFF....WEBP", ("image/webp",)),
    Format("AVIF", rb"....ftyp(avi[fs]|mif1(....){1,6}avif)", ("image/avif",), "mov"),
    Format("HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", ("image/heic", "image/heif")),
    Format("MP4", rb"....(ftyp|moov|mdat|wide|free)", _MP4_TYPES, "mov"),
    Format("WebM", rb"\x1aE\xdf\xa3", ("video/webm", "audio/webm"), "matroska"),
    Format("Ogg", rb"OggS", ("audio/ogg", "audio/opus", "audio/vorbis"), "ogg"),
    Format("WAV", rb"RIFF....WAVE", ("audio/wav", "audio/wave", "audio/x-wav"), "wav"),
    Format("FLAC", rb"fLaC", ("audio/flac",), "flac"),
    Format("AAC", rb"\xff[\xf0\xf1\xf8\xf9]", ("audio/aac",), "aac"),
    Format("MP3", rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", ("audio/mpeg", "audio/mp3"), "mp3"),
)
MIME_TYPES = tuple(mime_type for each in FORMATS for mime_type in each.mime_types)


def format_of(head: bytes, label: str = "") -> Format:
    """Phones often label one kind of picture as another, so only a wrong family is refused."""
    if not head:
        raise Invalid("The file is empty")
    found = next((each for each in FORMATS if re.match(each.signature, head, re.DOTALL)), None)
    if found is None:
        names = ", ".join(each.name for each in FORMATS).replace("MP4", "MP4, MOV")
        raise Invalid(f"The file's content is in none of the accepted formats: {names}")
    family = label.partition("/")[0].strip().lower()
    if family in ("image", "video", "audio") and (family == "image") != found.is_image:
        raise Invalid(f"The file is labelled as {family}, but its content is {found.name}")
    return found


def format_of_file(path: Path) -> Format:
    """An ID3 tag is taken for the start of an MP3, unless AAC or FLAC follows it."""
    with path.open("rb") as file:
        found = format_of(file.read(HEAD_BYTES))
    if found.name != "MP3":
        return found
    head = head_after_tag(path)
    tagged = (each for each in FORMATS if each.name in ("AAC", "FLAC"))
    return next((each for each in tagged if re.match(each.signature, head)), found)


def head_after_tag(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(tag_size(file.read(HEAD_BYTES)))
        return file.read(HEAD_BYTES)


def tag_size(head: bytes) -> int:
    """Of the ID3 tag with which a file starts, if any."""
    if not head.startswith(b"ID3"):
        return 0
    return 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1]))
