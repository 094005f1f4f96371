"""Finds which of many keywords a post holds. A keyword is text, never a pattern."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import regex

from chirrup.model.normal_forms import compatible
from chirrup.model.posts import Post

Term = tuple[str, bool]  # a folded keyword, and whether only the whole word counts

# These scripts put no spaces between words, so a word may begin or end at any of their letters.
_UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[\w--[{_UNSPACED}\u200d]]+", regex.V1)
UNSPACED_LETTER = regex.compile(f"[{_UNSPACED}]")
_WORD_OR_LETTER = regex.compile(f"{_WORD.pattern}|{UNSPACED_LETTER.pattern}", regex.V1)
_SPACE_FOR_ASCII_SIGNS = bytes(
    byte if byte > 127 or _WORD.match(chr(byte)) else ord(" ") for byte in range(256)
)
_LONGEST_REMEMBERED_TEXT = 1000


def fold(text: str) -> str:
    """Case, width, spacing and an emoji's style make no difference. Accents do."""
    if not text.isascii():
        text = text.replace("\ufe0e", "").replace("\ufe0f", "").replace("’", "'")
        text = compatible(text)
    return " ".join(text.casefold().split())


def words_in_order(text: str) -> list[str]:
    """In a script without spaces, each letter counts as one."""
    if text.isascii():
        return text.encode().translate(_SPACE_FOR_ASCII_SIGNS).decode().split()
    return _WORD_OR_LETTER.findall(text)


class Matcher:
    """Whole words are looked up in a set, and all other keywords are sought in one pass."""

    __slots__ = ("_any_part", "_by_word", "_parts", "_words")

    def __init__(self, terms: Iterable[Term]) -> None:
        self._by_word: dict[str, list[Term]] = defaultdict(list)
        self._parts: list[Term] = []
        for term in terms:
            keyword, is_whole = term
            if is_whole and (words := _WORD.findall(keyword)):
                self._by_word[max(words, key=len)].append(term)
            else:
                self._parts.append(term)
        self._words = frozenset(self._by_word)
        self._any_part = _any_of(keyword for keyword, _ in self._parts) if self._parts else None

    def found_in(self, post: Post) -> list[Term]:
        """In its text, its warning or an option of its poll."""
        text = post.text
        if post.warning or post.poll:
            # No keyword holds a NUL, so none reaches from one part into the next.
            text = "\0".join((text, post.warning, *(post.poll.options if post.poll else ())))
        text, words = (_read if len(text) <= _LONGEST_REMEMBERED_TEXT else _read.__wrapped__)(text)
        found = []
        if not self._words.isdisjoint(words):
            found += [
                term
                for word in self._words & words
                for term in self._by_word[word]
                if term[0] == word or _stands_alone(term[0], text)
            ]
        if self._any_part and self._any_part.search(text):
            found += [term for term in self._parts if term[0] in text]
        return found


@lru_cache(maxsize=2048)  # many readers are shown the same new posts
def _read(text: str) -> tuple[str, frozenset[str]]:
    folded = fold(text)
    # The words that `_WORD` would find, and some harmless others, in a third of the time.
    words = folded.encode().translate(_SPACE_FOR_ASCII_SIGNS).decode().split()
    if not folded.isascii():
        words += _WORD.findall(" ".join([word for word in words if not word.isascii()]))
    return folded, frozenset(words)


def _any_of(keywords: Iterable[str]) -> re.Pattern[str]:
    """Grouped by first letter, as `re` tries alternatives one after another."""
    endings = defaultdict(list)
    for keyword in keywords:
        endings[re.escape(keyword[0])].append(re.escape(keyword[1:]))
    return re.compile("|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items()))


def _stands_alone(keyword: str, text: str) -> bool:
    start = text.find(keyword)
    while start >= 0:
        if not (is_inside_word(text, start) or is_inside_word(text, start + len(keyword))):
            return True
        start = text.find(keyword, start + 1)
    return False


def is_inside_word(text: str, position: int) -> bool:
    return 0 < position < len(text) and bool(_WORD.fullmatch(text, position - 1, position + 1))
