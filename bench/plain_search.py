"""Search as docs/search.md defines it, by looking at every post. It shares only lists of words.

It knows scripts that have spaces and Chinese characters, and leaves emoji out.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import Stemmer
import tantivy

from chirrup.search.contractions import OTHER_SPELLING

_ALGORITHMS = {
    None: "english",
    "ar": "arabic",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "hi": "hindi",
    "it": "italian",
    "pt": "portuguese",
}
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_WITH_OPTIONAL_MARKS = ("LATIN", "GREEK", "ARABIC", "HEBREW")


class Asked(NamedTuple):
    words: tuple[str, ...] = ()
    phrase: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    language: str | None = None

    def typed(self):
        clauses = [*self.words, *(f"-{word}" for word in self.without)]
        clauses += [f'"{" ".join(self.phrase)}"'] if self.phrase else []
        return " ".join(clauses + ([f"language:{self.language}"] if self.language else []))


class ScannedPost:
    def __init__(self, id, text, language):
        self.id, self.language = id, language
        self.spellings = spellings_in(text)
        self._line = f" {' '.join(map(_plain, self.spellings))} "
        self._stems = {_stem(word, language) for word in self.spellings} - {None}

    def matches(self, asked):
        language = self.language
        needed = [word for word in asked.words if _stem(word, language) is not None]
        if not (needed or asked.phrase):
            needed = asked.words
        return (
            all(map(self._has, needed))
            and (not asked.phrase or f" {' '.join(map(_plain, asked.phrase))} " in self._line)
            and not any(map(self._has, asked.without))
            and asked.language in (None, language)
        )

    def _has(self, word):
        stem = _stem(word, self.language)
        contraction = " ".join(OTHER_SPELLING.get((_plain(word),), ()))
        as_words = (f" {each} " for each in (_plain(word), stem, contraction) if each)
        return stem in self._stems or any(each in self._line for each in as_words)


def random_question(random, post, other):
    """Words from one post, and one to avoid from another."""
    words = post.spellings
    start = random.randrange(len(words))
    one, phrase = (words[start],), tuple(words[start : start + random.randint(1, 3)])
    return random.choice(
        [
            Asked(one),
            Asked(one, language=post.language),
            Asked((*one, random.choice(words))),
            Asked(phrase=phrase),
            Asked((random.choice(words),), phrase),
            Asked(one, without=(random.choice(other.spellings),)),
        ]
    )


def spellings_in(text):
    text = re.sub("[™℠®©ʼ]", " ", re.sub("[\ufe00-\ufe0f\u20e3\u0640]", "", text))
    text = "".join(each for each in text if unicodedata.category(each) != "Cf")
    text = re.sub("([\u4e00-\u9fff])", r" \1 ", text)
    words = [""]
    for character in unicodedata.normalize("NFKC", text).casefold():
        kind = unicodedata.category(character)[0]
        if kind in "LN" or (kind == "M" and words[-1]):
            words[-1] += character
        else:
            words.append("")
    return [word[:60] for word in words if word]


@cache
def _plain(word):
    kept = ""
    for character in unicodedata.normalize("NFD", word):
        is_optional = unicodedata.category(character) == "Mn" and (
            kept[-1:] == "е" or unicodedata.name(kept[-1:] or " ").startswith(_WITH_OPTIONAL_MARKS)
        )
        kept += "" if is_optional else _LETTERS.get(character, character)
    return unicodedata.normalize("NFC", kept)


@cache
def _stem(word, language):
    """None for a stop word."""
    stemmer, stop_words = _tools(_ALGORITHMS[language])
    return _plain(stemmer.stemWord(word)) if stop_words.analyze(word) else None


@cache
def _tools(algorithm):
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    if algorithm not in ("arabic", "hindi"):
        builder = builder.filter(tantivy.Filter.stopword(algorithm))
    return Stemmer.Stemmer(algorithm), builder.build()
