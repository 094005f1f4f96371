"""The words by which an account is searched for."""

import unicodedata

import regex

from chirrup.model.accounts import Account
from chirrup.model.text import tag_key

LONGEST_WORD = 60  # a word is cut here, in a name and in a query alike
_WORD = regex.compile(r"[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*")
# Marks that people leave out when they type, besides the Latin ones that a tag's key drops.
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Greek}\p{Arabic}\p{Hebrew}е])\p{Mn}+")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
)


def folded(text: str) -> str:
    """Without case or accents. It is for a name or a word, and cuts a longer text short."""
    decomposed = unicodedata.normalize("NFD", tag_key(text).translate(_PLAIN_LETTERS))
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed))


def words_of(text: str) -> list[str]:
    return list(dict.fromkeys(word[:LONGEST_WORD] for word in _WORD.findall(folded(text))))


def name_words(account: Account) -> list[str]:
    return words_of(f"{account.display_name} {account.username}") if account.display_name else []
