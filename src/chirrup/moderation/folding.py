"""Reads a text as a person sees it, however it is disguised.

A look-alike letter is replaced only where it is out of place, so Russian "сор" stays apart from
English "cop". Accents are kept: "año" is not "ano".
"""

import string
import unicodedata
from contextlib import suppress

import regex

from chirrup.model.keywords import fold
from chirrup.model.normal_forms import compatible

_UNSEEN = (
    r"\p{Default_Ignorable_Code_Point}"
    r"\x00-\x08\x0e-\x1b\x7f"
    r"\u0305\u0332-\u0338\u033f\u035f\u0488\u0489\u20d0-\u20ff"  # lines and rings over letters
    r"\u0640\u064b-\u0652\u0591-\u05bd"  # Arabic and Hebrew marks that writers may leave out
)
# Each Latin letter is followed by the letters that pass for it.
_CYRILLIC = (
    "aа cс dԁ eе hһ iі jј lӏ oо pр qԛ sѕ vѵ wԝ xх yуү "
    "AА BВ CС EЕ HНҺ IІӀ JЈ KК MМ OО PР QԚ SЅ TТ VѴ WԜ XХ YУҮ"
)
_GREEK = "aα cϲ iι jϳ kκ oο pρ uυ vν xχ yγ AΑ BΒ CϹ EΕ HΗ IΙ KΚ MΜ NΝ OΟ PΡ TΤ XΧ YΥ ZΖ"
_OTHERS = (
    "gց hհ nո oօ qզ uս LԼ OՕ SՏ UՍ "  # Armenian
    "AᎪ BᏴ CᏟ DᎠ EᎬ GᏀ HᎻ JᎫ KᏦ LᏞ MᎷ PᏢ RᎡ SᏚ TᎢ VᏙ WᎳ ZᏃ "  # Cherokee
    "Aꓮ Bꓐ Cꓚ Dꓓ Eꓰ Fꓝ Gꓖ Hꓧ Iꓲ Jꓙ Kꓗ Lꓡ Mꓟ Nꓠ Oꓳ Pꓑ Rꓣ Sꓢ Tꓔ Uꓴ Vꓦ Wꓪ Xꓫ Yꓬ Zꓜ"  # Lisu
)
# These pass only among letters of the other script.
_ROUGH_CYRILLIC = "bьв hн kк mм nп rг tт uи"
_ROUGH_GREEK = "bβ eε nη tτ wω"


def _to_latin(*groups: str) -> dict[str, str]:
    return {other: each[0] for each in " ".join(groups).split() for other in each[1:]}


def _from_latin(*groups: str) -> dict[int, str]:
    return {ord(each[0]): each[1] for each in " ".join(groups).split()}


def _styled_letters() -> dict[str, str]:
    """Those that Unicode's compatibility forms leave alone."""
    styles = ["LATIN LETTER SMALL CAPITAL", "PARENTHESIZED LATIN SMALL LETTER"]
    styles += ["NEGATIVE CIRCLED LATIN CAPITAL LETTER", "NEGATIVE SQUARED LATIN CAPITAL LETTER"]
    letters = {"ɑ": "a", "ɡ": "g", "ɩ": "i", "ϲ": "c", "Ϲ": "C"}
    for style in styles:
        for letter in string.ascii_uppercase:
            with suppress(KeyError):  # there is no small capital X
                letters[unicodedata.lookup(f"{style} {letter}")] = letter
    return letters


# Blanks that show as a space, and signs that would otherwise turn into letters of a word.
_REPLACED = _styled_letters() | dict.fromkeys("\u115f\u1160\u2800\u3164\uffa0™℠", " ")
_DRESSING = regex.compile(f"[{_UNSEEN}{''.join(_REPLACED)}]")
_PILED_MARKS = regex.compile(r"[\u0300-\u036f]{3,}|(?<=\p{M}{8})\p{M}+")
_PILE = regex.compile(r"\p{M}{3}")

_CLOSE = _to_latin(_CYRILLIC, _GREEK, _OTHERS)
_AS_LATIN = str.maketrans(_CLOSE | _to_latin(_ROUGH_CYRILLIC, _ROUGH_GREEK))
_AS_CYRILLIC = _from_latin(_CYRILLIC, _ROUGH_CYRILLIC.replace("ьв", "ь"))
_AS_GREEK = _from_latin(_GREEK, _ROUGH_GREEK)
_FOREIGN = r"\p{Cyrillic}\p{Greek}\p{Armenian}\p{Cherokee}\p{Lisu}"
_HAS_FOREIGN = regex.compile(f"[{_FOREIGN}]").search
_PLAINLY_FOREIGN = regex.compile(f"[[{_FOREIGN}]--[{''.join(_CLOSE)}]]", regex.V1).search
_HAS_LATIN = regex.compile(r"\p{Latin}").search
_HAS_CYRILLIC = regex.compile(r"\p{Cyrillic}").search
_HAS_GREEK = regex.compile(r"\p{Greek}").search
_LETTERS = regex.compile(rf"[\p{{Latin}}{_FOREIGN}]+")


def plain(text: str) -> str:
    """Without case, styling or invisible characters. Rules are spelled this way too."""
    return readings(text)[0]


def readings(text: str) -> list[str]:
    """The plain text; then, where scripts are mixed, what it would pass for. Latin comes last."""
    if text.isascii() and text.isprintable():
        return [fold(text)]
    text = _DRESSING.sub(lambda found: _REPLACED.get(found[0], ""), text)
    if _PILE.search(text):
        text = _PILED_MARKS.sub("", text)
    text = compatible(text).replace("İ", "I")
    if not _HAS_FOREIGN(text):
        return [fold(text)]
    return list(dict.fromkeys(map(fold, [text, *_unmasked(text)])))


def _unmasked(text: str) -> list[str]:
    words = set(_LETTERS.findall(text))
    foreign = {word for word in words if _HAS_FOREIGN(word)}
    mixed = {word for word in foreign if _is_mixed(word)}
    # A word of look-alikes alone is a disguise in a Latin text, and a word in any other.
    is_latin_text = _HAS_LATIN(text) and not _PLAINLY_FOREIGN("".join(foreign - mixed))
    tables = [
        (_AS_CYRILLIC, set(filter(_HAS_CYRILLIC, mixed))),
        (_AS_GREEK, set(filter(_HAS_GREEK, mixed))),
        (_AS_LATIN, foreign if is_latin_text else mixed),
    ]
    return [_respelled(text, chosen, table) for table, chosen in tables if chosen]


def _is_mixed(word: str) -> bool:
    return bool(_HAS_LATIN(word) or (_HAS_CYRILLIC(word) and _HAS_GREEK(word)))


def _respelled(text: str, words: set[str], table: dict[int, str]) -> str:
    return _LETTERS.sub(
        lambda word: word[0].translate(table) if word[0] in words else word[0], text
    )
