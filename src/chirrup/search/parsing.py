"""Reads what people type. Whatever is not a well-formed operator is text, and nothing fails."""

import re
from datetime import datetime

import msgspec

from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.model.text import is_tag, tag_key
from chirrup.search import keys
from chirrup.search.analysis import Token, tokens_of
from chirrup.search.languages import language_of

MOST_TEXTS = 16  # words and phrases; further ones are ignored
MOST_TOKENS = 40  # in one of them
MOST_OPERATORS = 16  # of each of `keys` and `authors`

_QUOTES = '"“”„«»「」＂'
_CLAUSES = re.compile(
    rf"(-?)(?: [{_QUOTES}] ([^{_QUOTES}]*) [{_QUOTES}] | ([^\s{_QUOTES}]+) )", re.VERBOSE
).findall
_FLAGS = {keys.MEDIA, keys.POLL, keys.LINK, keys.REPLY, keys.SENSITIVE}
_USERNAME = re.compile(r"@?(\w{1,30})(?:@(\S+))?", re.ASCII).fullmatch
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*").fullmatch
_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)", re.ASCII).fullmatch


class Text(msgspec.Struct, frozen=True, gc=False):
    tokens: tuple[Token, ...]
    is_quoted: bool
    is_wanted: bool


class Query(msgspec.Struct):
    texts: list[Text] = []
    keys: list[tuple[str, bool]] = []  # each with whether it is wanted
    authors: list[tuple[str, bool]] = []  # by username in lower case, or `me`
    above: int = 0
    below: int = MAX_ID
    by_relevance: bool | None = None

    def asks_for_something(self) -> bool:
        return (
            any(text.is_wanted for text in self.texts)
            or any(is_wanted for _, is_wanted in (*self.keys, *self.authors))
            or (self.above, self.below) != (0, MAX_ID)
        )


def parse(typed: str, domain: str) -> Query:
    query = Query()
    for minus, quoted, bare in _CLAUSES(typed):
        if bare and _take_operator(query, bare, not minus, domain):
            continue
        if len(query.texts) < MOST_TEXTS and (tokens := tokens_of(quoted or bare)):
            query.texts.append(Text(tuple(tokens[:MOST_TOKENS]), not bare, not minus))
    del query.keys[MOST_OPERATORS:], query.authors[MOST_OPERATORS:]
    return query


def _take_operator(query: Query, clause: str, is_wanted: bool, domain: str) -> bool:
    if clause[0] in "#＃" and is_tag(clause[1:]):
        query.keys.append((keys.tag(tag_key(clause[1:])), is_wanted))
        return True
    clause = clause.lower()
    match clause.split(":", 1):
        case ["has" | "is", _] if clause in _FLAGS:
            query.keys.append((clause, is_wanted))
        case ["language" | "lang", tag] if _LANGUAGE(tag):
            query.keys.append((keys.language(language_of(tag)), is_wanted))
        case ["from", address] if named := _USERNAME(address):
            is_local = named[2] in (None, domain.lower())
            query.authors.append((named[1] if is_local else "", is_wanted))
        case ["in", "library"]:
            query.authors.append(("me", is_wanted))
        case ["in", "all"]:
            pass
        case ["sort", "relevance" | "recency" as order] if is_wanted:
            query.by_relevance = order == "relevance"
        case ["before" | "after" | "during" as side, date] if is_wanted:
            return _take_date(query, side, date)
        case _:
            return False
    return True


def _take_date(query: Query, side: str, date: str) -> bool:
    """In UTC. `before:` and `after:` both leave out the day itself."""
    if not (parts := _DATE(date)):
        return False
    try:
        start = clock.from_datetime(datetime(int(parts[1]), int(parts[2]), int(parts[3])))
    except ValueError:
        return False
    first, following = (min(max(1, first_id_at(at)), MAX_ID) for at in (start, start + clock.DAY))
    if side != "before":
        query.above = max(query.above, (following if side == "after" else first) - 1)
    if side != "after":
        query.below = min(query.below, first if side == "before" else following)
    return True
