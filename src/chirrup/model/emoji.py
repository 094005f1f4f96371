"""Emoji: custom ones' names and images, and what counts as a Unicode one."""

import re

import regex

from chirrup.model.errors import Invalid

MAX_IMAGE_BYTES = 256 * 1024
MAX_CATEGORY = 50

_NAME = "[A-Za-z0-9_]{2,64}"
_SHORTCODE = re.compile(rf":(?<![A-Za-z0-9:]:)({_NAME}):(?![A-Za-z0-9:])")
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_PICTURE = r"\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?"
_UNICODE_EMOJI = regex.compile(
    r"\p{Regional_Indicator}{2}|[#*0-9]\ufe0f?\u20e3|\U0001f3f4[\U000e0020-\U000e007f]{3,7}"
    rf"|{_PICTURE}(?:\u200d{_PICTURE}){{0,3}}"
)


def shortcodes_in(text: str) -> list[str]:
    return _SHORTCODE.findall(text)


def check_shortcode(shortcode: str) -> None:
    if not re.fullmatch(_NAME, shortcode):
        raise Invalid("A shortcode must be 2 to 64 letters (a to z), numbers and underscores")


def image_type(image: bytes) -> str:
    """Never SVG, which can carry scripts."""
    for media_type, signature in _SIGNATURES.items():
        if signature.match(image):
            return media_type
    raise Invalid("An emoji must be a PNG, GIF or WebP image")


def is_unicode_emoji(text: str) -> bool:
    return bool(_UNICODE_EMOJI.fullmatch(text))
