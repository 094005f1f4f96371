"""Finds the links, mentions and hashtags in a post, and measures its length."""

import unicodedata
from enum import Enum, auto
from typing import NamedTuple

import regex

URL_LENGTH = 23


class Kind(Enum):
    LINK = auto()
    MENTION = auto()
    TAG = auto()


class Entity(NamedTuple):
    kind: Kind
    start: int
    end: int
    value: str  # the address, the username or the tag as it was spelled
    domain: str | None = None  # of a mention written as @name@domain


_ENTITY = regex.compile(
    r"""
      (?<![A-Za-z0-9@$#]) (?P<link> (?i:https?):// [^\s<>"。、]* [^\s<>"。、.,;:!?')\]] )
    | (?<![A-Za-z0-9_/=@]) [@＠] (?P<name> [A-Za-z0-9_]{1,30} )
        (?: @ (?P<domain> [\w.-]*\w (?::\d+)? ) )? (?![A-Za-z0-9_@])
    | (?<![\w&/]) [\#＃] (?P<tag> (?=[\w\u200c·]*?\p{L}) [\w\u200c·]*\w )
    """,
    regex.VERBOSE,
)
_GRAPHEME = regex.compile(r"\X")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")


def find_entities(text: str) -> list[Entity]:
    entities = []
    for match in _ENTITY.finditer(text):
        if match["link"]:
            entities.append(Entity(Kind.LINK, *match.span(), match["link"]))
        elif match["name"]:
            entities.append(Entity(Kind.MENTION, *match.span(), match["name"], match["domain"]))
        else:
            entities.append(Entity(Kind.TAG, *match.span(), match["tag"]))
    return entities


def tag_key(name: str) -> str:
    """One key for every spelling of a tag: case, width and Latin accents make no difference."""
    if name.isascii():
        return name.lower()
    folded = unicodedata.normalize("NFKD", name).casefold()
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", folded))


def tags_in(entities: list[Entity]) -> dict[str, str]:
    """Each tag's key, with its first spelling."""
    tags: dict[str, str] = {}
    for entity in entities:
        if entity.kind is Kind.TAG:
            tags.setdefault(tag_key(entity.value), entity.value)
    return tags


def is_tag(name: str) -> bool:
    return [entity.value for entity in find_entities(f"#{name}")] == [name]


def count_characters(text: str) -> int:
    """As people count them: a flag or a letter with its accents is one."""
    return len(text) if text.isascii() else len(_GRAPHEME.findall(text))


def post_length(text: str, entities: list[Entity]) -> int:
    """As apps count it: any link is 23 characters, and a mention's domain is free."""
    length = count_characters(text)
    for entity in entities:
        if entity.kind is Kind.LINK:
            length += URL_LENGTH - count_characters(entity.value)
        elif entity.domain:
            length -= 1 + count_characters(entity.domain)
    return length
