"""Checks what an admin typed for a rule, and finds the one key of all its spellings."""

import re
from contextlib import suppress
from urllib.parse import unquote

import re2
import regex

from chirrup.model.errors import Invalid
from chirrup.model.moderation.content_rules import MAX_VALUE, RuleKind
from chirrup.model.shared_links import is_tracking
from chirrup.moderation.folding import plain

_LARGEST_PROGRAM = 5000  # instructions: matching costs at most this for each byte of text
_ADDRESS = re.compile(r"(?:(?:https?|hxxps?)://)?([^/?#:]*)(?::\d+)?(/[^?#]*)?(?:\?([^#]*))?(#.*)?")
_HOST = regex.compile(r"(?:[\w\p{So}-]{1,63}\.)+[\w-]{2,63}")


def pattern_options() -> re2.Options:
    options = re2.Options()
    options.case_sensitive = False
    options.never_nl = True  # a line break ends each part of a post
    options.never_capture = True
    options.log_errors = False
    return options


def key_of(kind: RuleKind, value: str) -> str:
    """Raises `Invalid` for a value that could never match, or would match everything."""
    if len(value) > MAX_VALUE:
        raise Invalid(f"A rule can be at most {MAX_VALUE} characters long")
    if not plain(value).strip("* "):
        raise Invalid("A rule cannot be blank")
    if kind is RuleKind.PATTERN:
        return _checked_pattern(value)
    if kind is RuleKind.WORD:
        if "*" in (key := plain(value)).strip("*") and key.strip("*") != key:
            raise Invalid(f"In “{value}”, a * is a wildcard only at the start or the end")
        return key
    return _address_key(kind, value)


def in_ascii(host: str) -> str:
    labels = host.split(".")
    return ".".join(x if x.isascii() else f"xn--{x.encode('punycode').decode()}" for x in labels)


def _checked_pattern(value: str) -> str:
    try:
        compiled = re2.compile(value, pattern_options())
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise Invalid(
            f"“{value}” is not a valid pattern ({cause}). "
            "Patterns use RE2's syntax, which has no look-around or back-references"
        ) from None
    if compiled.programsize > _LARGEST_PROGRAM:
        raise Invalid(f"The pattern “{value}” is too large. Use smaller counts, or split it")
    if compiled.search(""):
        raise Invalid(f"The pattern “{value}” matches an empty text, and so every post")
    return value


def _address_key(kind: RuleKind, value: str) -> str:
    """`host/path?query`, with the host in Unicode. Lists often write a dot as `[.]`."""
    parts = _ADDRESS.fullmatch(plain(value).replace("[.]", ".").replace("。", "."))
    host = ".".join(map(_in_unicode, parts[1].strip("*.").split("."))) if parts else ""
    if not parts or not _HOST.fullmatch(host) or " " in parts[0]:
        example = "example.com" if kind is RuleKind.DOMAIN else "example.com/page"
        raise Invalid(f"“{value}” is not a {kind}, such as {example}")
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    path = plain(unquote(parts[2] or "")).rstrip("/")
    pairs = sorted(pair for pair in (parts[3] or "").split("&") if pair and not is_tracking(pair))
    if kind is RuleKind.DOMAIN and (path or pairs):
        raise Invalid(f"“{value}” is a link. Add it as one, or give its domain alone: {host}")
    return host + path + (f"?{plain(unquote('&'.join(pairs)))}" if pairs else "")


def _in_unicode(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            decoded = plain(label[4:].encode().decode("punycode"))
            if in_ascii(decoded) == label:
                return decoded
    return label
