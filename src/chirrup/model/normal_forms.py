"""Unicode's normal forms, in linear time."""

import unicodedata

import regex

# Sorting a run of marks takes quadratic time. Unicode's stream-safe format allows 30 in a row,
# which no language needs. The two half-width signs are letters that turn into marks.
_MARK = r"[\p{M}\uff9e\uff9f]"
_PILE = regex.compile(rf"({_MARK}{{30}}){_MARK}+")


def compatible(text: str) -> str:
    """NFKC, for a text of any length."""
    return unicodedata.normalize("NFKC", _PILE.sub(r"\1", text) if len(text) > 30 else text)
