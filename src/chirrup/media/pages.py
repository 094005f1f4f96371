"""Reads what a web page says about itself: OpenGraph, Twitter's tags, or its title."""

import codecs
import re
from contextlib import suppress
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

_MAX_TITLE = 300
_MAX_DESCRIPTION = 600
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(
    rb"<meta[^<>]{0,200}?charset\s{0,9}=[\s\"']{0,9}([\w-]{1,40})", re.IGNORECASE
)
# Browsers read these names as their supersets, and pages rely on it.
_AS_BROWSERS_DO = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_PAGE_ENCODINGS = re.compile(r"utf-8|utf-16|cp\d|iso8859|iso2022|koi8|gb|big5|euc_|mac-|tis-")
# Python's parser can take quadratic time, so it is given these pieces alone.
_PIECES = re.compile(
    r"""<!--.*?(?:-->|\Z) | <(script|style|svg)\b.*?(?:</\1|\Z)
    | (?P<tag> <meta\s (?: "[^"]{0,4000}+" | '[^']{0,4000}+' | [^<>"'] ){0,300}+ > )
    | <title\b[^<>]{0,200}+> (?P<title> [^<]{0,4000}+ )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_MOST_PIECES = 500
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f\ud800-\udfff]+")


class Summary(NamedTuple):
    title: str
    description: str
    site: str
    author: str
    image_url: str
    image_description: str


def summarize(page: bytes, charset: str | None) -> Summary:
    tags = _Tags()
    for _, piece in zip(range(_MOST_PIECES), _PIECES.finditer(_text(page, charset)), strict=False):
        if piece["tag"]:
            with suppress(AssertionError):  # how the parser refuses a stray `<![`
                tags.feed(piece["tag"])
            tags.reset()
        elif piece["title"]:
            tags.found.setdefault("<title>", unescape(piece["title"]))

    def first(*names: str, limit: int = _MAX_TITLE) -> str:
        texts = (_UNPRINTABLE.sub(" ", tags.found.get(name, "")).strip() for name in names)
        text = next(filter(None, texts), "")
        return text if len(text) <= limit else text[: limit - 1] + "…"

    return Summary(
        first("og:title", "twitter:title", "<title>"),
        first("og:description", "twitter:description", "description", limit=_MAX_DESCRIPTION),
        first("og:site_name"),
        first("author"),
        first("og:image", "og:image:url", "twitter:image", "twitter:image:src", limit=4000),
        first("og:image:alt", "twitter:image:alt", limit=_MAX_DESCRIPTION),
    )


def _text(page: bytes, charset: str | None) -> str:
    marked = next((name for mark, name in _MARKS.items() if page.startswith(mark)), None)
    declared = _DECLARED.search(page, 0, 2**14)
    for label in marked, charset, declared and declared[1].decode():
        try:
            name = codecs.lookup(label or "none").name
        except (LookupError, ValueError):
            continue
        if _PAGE_ENCODINGS.match(name := _AS_BROWSERS_DO.get(name, name)):
            return page.decode(name, "replace")
    return page.decode(errors="replace")


class _Tags(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        for name in values.get("property"), values.get("name"):
            if name and (content := values.get("content")):
                self.found.setdefault(name.lower(), content)
