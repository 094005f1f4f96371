"""Stems and stop words, by language."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import Stemmer
import tantivy

UNKNOWN = "und"

# Snowball's algorithms.
_WITH_STOP_WORDS = {
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}
_ALGORITHMS = _WITH_STOP_WORDS | {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "el": "greek",
    "eo": "esperanto",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "ga": "irish",
    "hi": "hindi",
    "hy": "armenian",
    "id": "indonesian",
    "lt": "lithuanian",
    "ne": "nepali",
    "pl": "polish",
    "ro": "romanian",
    "sr": "serbian",
    "st": "sesotho",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
}
_TREATED_AS = {UNKNOWN: "en", "nb": "no", "nn": "no"}


class Grammar(NamedTuple):
    code: str
    stem: Callable[[str], str]
    without_stop_words: Callable[[str], list[str]]

    def is_stop_word(self, word: str) -> bool:
        return not self.without_stop_words(word)


def language_of(tag: str | None) -> str:
    """Without its region or script."""
    return tag.partition("-")[0].lower() if tag else UNKNOWN


def grammar_of(language: str) -> Grammar | None:
    code = _TREATED_AS.get(language, language)
    return _grammar(code) if code in _ALGORITHMS else None


@cache
def _grammar(code: str) -> Grammar:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    if code in _WITH_STOP_WORDS:
        builder = builder.filter(tantivy.Filter.stopword(_ALGORITHMS[code]))
    return Grammar(code, Stemmer.Stemmer(_ALGORITHMS[code], 0).stemWord, builder.build().analyze)
