"""Finds the links, mentions and hashtags in a post, and measures its length.

Every repetition in these patterns is bounded or never gives back, so time is linear in the text.
"""

import re
import unicodedata
from enum import Enum, auto

import msgspec
import regex

URL_LENGTH = 23
MAX_TAG = 100


class Kind(Enum):
    LINK = auto()
    MENTION = auto()
    TAG = auto()


class Entity(msgspec.Struct, frozen=True, gc=False):
    kind: Kind
    start: int
    end: int
    value: str  # the address, the username or the tag as it was spelled
    domain: str | None = None  # of a mention written as @name@domain


_LINK, _MENTION, _TAG = Kind

# The marks left out turn the character before them into an emoji.
_WORD = r"[[\p{L}\p{M}\p{Nd}]--[\ufe00-\ufe0f\u20e3]]"
_LATIN = r"[\p{Latin}0-9_\u0300-\u036f]"

_HOST_LETTER = rf"[{_WORD}\p{{So}}]"
_NOT_FALSE_PUNYCODE = r"(?! (?i:xn--) [A-Za-z0-9-]{0,59}+ [^\x00-\x7f] )"
_SUBDOMAIN = rf"{_NOT_FALSE_PUNYCODE} (?![_-]) [{_HOST_LETTER}_-]{{1,63}}+ (?<![_-]) \."
_DOMAIN = rf"{_NOT_FALSE_PUNYCODE} (?!-) [{_HOST_LETTER}-]{{1,63}}+ (?<!-) \."
# Latin or not, never both: in scripts without spaces, the sentence goes straight on.
_TOP_LEVEL = rf"(?i:xn--) [A-Za-z0-9-]{{1,59}}+ | [A-Za-z]{{2,63}}+ | [{_WORD}--{_LATIN}]{{2,63}}+"
_OCTET = r"(?: 25[0-5] | 2[0-4][0-9] | 1?[0-9]?[0-9] )"
# Part of a host would lead somewhere else, so one that goes on wrongly is no host at all.
_HOST = rf"""
    (?: (?:{_SUBDOMAIN}){{0,10}} {_DOMAIN} (?:{_TOP_LEVEL})
      | {_OCTET} (?:\.{_OCTET}){{3}} | \[ [0-9A-Fa-f:.]{{2,45}}+ \] | localhost )
    (?: :[0-9]{{1,5}}+ )?+ (?! [{_LATIN}@+-] | \.[A-Za-z0-9] | :// )
"""
_PATH_END = rf"[{_WORD}=_\#/+\-]"
_PATH_INSIDE = r"[!*';:,.$%~@|&?^–—·・\u200c\u200d]"
_IN_BRACKETS = rf"[{_PATH_END}{_PATH_INSIDE}]++"
_BRACKETS = rf"""
    \( (?: {_IN_BRACKETS} | \( (?:{_IN_BRACKETS})? \) )*+ \) | \[ (?:{_IN_BRACKETS})? \]
"""
_PATH = rf"(?=[/?\#]) (?: {_PATH_INSIDE}*+ (?: {_PATH_END}++ | {_BRACKETS} ) )*+"

# As in example.com/@name and example.com/#part, which are not links for want of a scheme.
_NOT_IN_ADDRESS = r"(?<! \.[A-Za-z]{2,24} (?:/[\w.~-]{1,60}){0,4} /. )"

_TAG_LETTER = rf"[{_WORD}_׳״་༌〃゛゜]"
_TAG_JOINER = r"[\u200c\u200d·・゠～〜־]"
_IN_TAG = f"[{_TAG_LETTER}{_TAG_JOINER}]"

# Each of these is tried at its marker, which for a link is the colon.
_FLAGS = regex.VERBOSE | regex.VERSION1
_LINK_AT = regex.compile(
    rf"(?<= (?<![A-Za-z0-9@＠$\#＃]) ([Hh][Tt][Tt][Pp][Ss]?) ) :// {_HOST} (?:{_PATH})?", _FLAGS
).match
_MENTION_AT = regex.compile(
    rf"""(?: (?<![{_LATIN}!\#$%&*=@＠]) | (?<= (?<![A-Za-z0-9_+~.-]) [Rr][Tt] ) )
    . {_NOT_IN_ADDRESS} ([A-Za-z0-9_]{{1,30}}+) (?: @ ({_HOST}) | (?! [{_LATIN}@＠] | :// ) )""",
    _FLAGS,
).match
_TAG_AT = regex.compile(
    rf"""(?<![{_WORD}_&]) . {_NOT_IN_ADDRESS} (?={_TAG_LETTER}) (?={_IN_TAG}{{0,{MAX_TAG}}}?\p{{L}})
    (?> {_IN_TAG}{{1,{MAX_TAG}}} (?<={_TAG_LETTER}) ) (?! {_TAG_JOINER}*+ {_TAG_LETTER} | :// )""",
    _FLAGS,
).match
# Finds the next marker. A plain word between spaces, as most are, needs no closer look, and
# `re` takes it several times faster than `regex` would.
_NEXT_MARKER = re.compile(
    r"""[@＠\#＃:] (?:
        (?<![^ ].) (?<=[@\#]) ([A-Za-z][A-Za-z0-9_]{0,29}+) (?![^ ,.!?…\n])
        | (?<=:) (?=//) | (?<!:) (?![ @\#]) )""",
    re.VERBOSE,
).search

_GRAPHEME = regex.compile(r"\X")
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_JOINING = regex.compile(
    r"[^\p{GCB=Other}\p{GCB=LV}\p{GCB=LVT}\p{GCB=Control}\p{GCB=LF}\p{GCB=CR}]"
)
_ASCII = re.compile(r"[\x00-\x7f]+")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")


def find_entities(text: str) -> list[Entity]:
    """In the order of the text, and never overlapping."""
    entities: list[Entity] = []
    if not ("#" in text or "@" in text or "://" in text or "＃" in text or "＠" in text):
        return entities
    position = 0
    while marker := _NEXT_MARKER(text, position):
        start, position = marker.span()
        if word := marker[1]:
            entities.append(Entity(_TAG if text[start] == "#" else _MENTION, start, position, word))
        elif entity := _entity_at(text, start):
            entities.append(entity)
            position = entity.end
    return entities


def _entity_at(text: str, at: int) -> Entity | None:
    if text[at] == ":":
        if link := _LINK_AT(text, at):
            start, end = link.start(1), link.end()
            return Entity(_LINK, start, end, text[start:end])
    elif text[at] in "@＠":
        if mention := _MENTION_AT(text, at):
            return Entity(_MENTION, at, mention.end(), mention[1], mention[2])
    elif tag := _TAG_AT(text, at):
        return Entity(_TAG, at, tag.end(), tag[0][1:])
    return None


def tag_key(name: str) -> str:
    """One key for every spelling of a tag: case, width and Latin accents make no difference."""
    if name.isascii():
        return name.lower()
    # Normalizing a run of marks takes quadratic time, and nothing longer is a tag.
    folded = unicodedata.normalize("NFKD", name[: MAX_TAG + 1]).casefold()
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", folded))


def tags_in(entities: list[Entity]) -> dict[str, str]:
    """Each tag's key, with its first spelling."""
    tags: dict[str, str] = {}
    for entity in entities:
        if entity.kind is _TAG:
            tags.setdefault(tag_key(entity.value), entity.value)
    return tags


def is_tag(name: str) -> bool:
    return [entity.value for entity in find_entities(f"#{name}")] == [name]


def count_characters(text: str) -> int:
    """As people count them: a flag or a letter with its accents is one."""
    if text.isascii() or not _JOINING.search(_ASCII.sub("", text)):
        return len(text) - text.count("\r\n")
    # At each flag, `\X` would count all the flags before it.
    return _GRAPHEME.subn("", _FLAG.sub("F", text))[1]


def post_length(text: str, entities: list[Entity]) -> int:
    """As apps count it: any link is 23 characters, and a mention's domain is free."""
    length = count_characters(text)
    for entity in entities:
        if entity.kind is _LINK:
            length += URL_LENGTH - count_characters(entity.value)
        elif entity.domain:
            length -= 1 + count_characters(entity.domain)
    return length
