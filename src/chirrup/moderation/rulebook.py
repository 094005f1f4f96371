"""Finds which of many rules a text breaks, in one pass over it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

import re2
from ahocorasick_rs import AhoCorasick

from chirrup.model.keywords import is_inside_word
from chirrup.model.moderation.content_rules import ContentRule, RuleAction, RuleKind
from chirrup.model.posts import Post, Visibility
from chirrup.moderation.folding import readings
from chirrup.moderation.spelling import in_ascii, pattern_options
from chirrup.moderation.subjects import post_texts

_STRICTNESS = {action: rank for rank, action in enumerate(RuleAction)}
_LONGEST_EXCERPT = 80
_PATTERN_TEXT_PER_FILTER = 40_000  # RE2 gives each filter a fixed amount of memory
_HOST_GOES_ON = re.compile(r"[.-]+[a-z0-9]").match
_PATH_GOES_ON = re.compile(r"[._~%+=-]+[a-z0-9]").match
_QUERY = re.compile(r"/?\?([^\s#]{1,2000})").match
_WIDE_DOT = re.compile(r"(?<=[a-z0-9])。(?=[a-z0-9])")

# Whether a keyword that stands in the text from one place to another counts there.
Fits = Callable[[str, int, int], bool]


class Breach(NamedTuple):
    rule: ContentRule
    excerpt: str  # what matched, as the rules read it


class Rulebook:
    """Words, domains and links share one automaton. A pattern runs only if its literals occur."""

    def __init__(self, rules: Sequence[ContentRule]) -> None:
        self.is_empty = not rules
        self._reads_direct_messages = any(rule.direct_messages for rule in rules)
        by_keyword: dict[str, list[tuple[Fits, ContentRule]]] = defaultdict(list)
        for rule in rules:
            for keyword, fits in _keywords(rule):
                by_keyword[keyword].append((fits, rule))
        self._candidates = list(by_keyword.values())
        self._find = AhoCorasick(list(by_keyword)).find_matches_as_indexes
        self._filters = list(_filters([rule for rule in rules if rule.kind is RuleKind.PATTERN]))

    def broken_by(self, post: Post) -> list[Breach]:
        """A direct message is read only for the rules that ask for it."""
        if post.visibility != Visibility.DIRECT:
            return self.breaches(post_texts(post))
        if not self._reads_direct_messages:
            return []
        return [each for each in self.breaches(post_texts(post)) if each.rule.direct_messages]

    def breaches(self, texts: Iterable[str]) -> list[Breach]:
        """Each rule once, the strictest first. No match reaches from one text into the next."""
        if self.is_empty:
            return []
        lines: list[str] = []
        typed = []
        for text in filter(None, texts):
            lines += readings(text)
            if not text.isascii():
                typed.append(text)
        read = "\n".join(lines)
        if "%" in read or "。" in read:  # as a browser reads an address
            read = _with_addresses_decoded(read, lines)

        found: dict[int, Breach] = {}
        for index, start, end in self._find(read, True):
            for fits, rule in self._candidates[index]:
                if rule.id not in found and fits(read, start, end):
                    found[rule.id] = Breach(rule, read[start:end][:_LONGEST_EXCERPT])
        if self._filters:
            subject = "\n".join([read, *typed]).encode() if typed else read.encode()
            for matcher, rules in self._filters:
                for index in matcher.Match(subject) or ():
                    excerpt = matcher.re(index).search(subject.decode())[0]
                    found[rules[index].id] = Breach(rules[index], excerpt[:_LONGEST_EXCERPT])
        if not found:
            return []
        return sorted(found.values(), key=lambda each: -_STRICTNESS[each.rule.action])


def _with_addresses_decoded(read: str, lines: list[str]) -> str:
    decoded = [_WIDE_DOT.sub(".", unquote(line)) for line in lines]
    changed = [new for new, line in zip(decoded, lines, strict=True) if new != line]
    return "\n".join([read, *(reading for line in changed for reading in readings(line))])


def _filters(rules: list[ContentRule]) -> Iterator[tuple[re2.Filter, list[ContentRule]]]:
    if not rules:
        return
    if len(rules) == 1 or sum(len(rule.key) for rule in rules) <= _PATTERN_TEXT_PER_FILTER:
        matcher, options = re2.Filter(), pattern_options()
        for rule in rules:
            matcher.Add(f"(?m){rule.key}", options)
        try:
            matcher.Compile()
        except re2.error:  # classes such as [a-c] multiply a pattern's literals
            if len(rules) == 1:
                raise
        else:
            yield matcher, rules
            return
    half = len(rules) // 2
    yield from _filters(rules[:half])
    yield from _filters(rules[half:])


def _keywords(rule: ContentRule) -> Iterator[tuple[str, Fits]]:
    key = rule.key
    if rule.kind is RuleKind.WORD:
        yield key.strip("*"), _WORD_FITS[key.startswith("*"), key.endswith("*")]
    elif rule.kind is not RuleKind.PATTERN:
        address, _, query = key.partition("?")
        host, slash, path = address.partition("/")
        fits: Fits = _is_path if path else _is_host
        if query:
            fits = partial(_has_query, frozenset(query.split("&")))
        for spelling in {host, in_ascii(host)}:
            yield spelling + slash + path, fits


def _is_edge(text: str, place: int) -> bool:
    """An underscore parts words, as it does in _emphasis_ and in usernames."""
    pair = text[place - 1 : place + 1]
    if pair.isascii():
        return not (pair.isalnum() and len(pair) == 2)
    return "_" in pair or not is_inside_word(text, place)


_WORD_FITS: dict[tuple[bool, bool], Fits] = {
    (False, False): lambda text, start, end: _is_edge(text, start) and _is_edge(text, end),
    (False, True): lambda text, start, end: _is_edge(text, start),
    (True, False): lambda text, start, end: _is_edge(text, end),
    (True, True): lambda text, start, end: True,
}


def _starts_host(text: str, start: int) -> bool:
    is_hyphenated = start > 1 and text[start - 1] == "-" and text[start - 2].isalnum()
    return _is_edge(text, start) and not is_hyphenated


def _is_host(text: str, start: int, end: int) -> bool:
    return _starts_host(text, start) and _is_edge(text, end) and not _HOST_GOES_ON(text, end)


def _is_path(text: str, start: int, end: int) -> bool:
    return _starts_host(text, start) and _is_edge(text, end) and not _PATH_GOES_ON(text, end)


def _has_query(wanted: frozenset[str], text: str, start: int, end: int) -> bool:
    """In any order, and among any other parameters."""
    query = _QUERY(text, end)
    if not (query and _starts_host(text, start)):
        return False
    return wanted <= {*query[1].split("&"), *query[1].rstrip(".,;:!?)]'\"”").split("&")}
