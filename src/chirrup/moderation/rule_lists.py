"""Reads a list of words, patterns, domains or links, as people paste, download and save them."""

import csv
import io
import re
from collections.abc import Iterator

from chirrup.model.errors import Invalid
from chirrup.model.moderation.content_rules import RuleKind

Numbered = tuple[int, str]  # with its line

_HEADERS = {
    RuleKind.WORD: ("word", "phrase", "keyword", "term", "value"),
    RuleKind.PATTERN: ("pattern", "regex", "value"),
    RuleKind.DOMAIN: ("domain", "host", "hostname", "site", "value"),
    RuleKind.LINK: ("link", "url", "address", "value"),
}
_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 20
_COMMENT = re.compile(r"#+(\s|$)|//\s|```")  # "#word" is a hashtag
_ADDRESS_COMMENT = re.compile(r"(^|\s)#.*|^!.*|^\[Adblock.*", re.IGNORECASE)
_BULLET = re.compile(r"^([-*•]|\d+[.)])\s+")
_HOSTS_LINE = re.compile(r"(0\.0\.0\.0|127\.0\.0\.1|255\.255\.255\.255|[0-9a-f]*::\S*)\s+(.*)")
_LOCAL_NAMES = ("localhost.localdomain", "0.0.0.0")


def values_in(kind: RuleKind, text: str) -> list[Numbered]:
    """One column of a table whose header names it; or else one value a line."""
    lines = io.StringIO(text.removeprefix("\ufeff"), newline=None).readlines()
    try:
        values = _column(kind, lines)
        if values is None:
            values = list(_listed(kind, lines))
    except csv.Error as error:
        raise Invalid(f"The list is not valid CSV ({error})") from None
    if not values:
        raise Invalid("The list is empty")
    return values


def _column(kind: RuleKind, lines: list[str]) -> list[Numbered] | None:
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        delimiter = max(_DELIMITERS, key=line.count) if kind is not RuleKind.PATTERN else "\t"
        delimiter = max(delimiter, *",;", key=line.count)
        names = [_title(cell) for cell in _cells(line, delimiter)]
        place = next((names.index(name) for name in _HEADERS[kind] if name in names), None)
        # Amid a list, "word" alone is a word. A header comes first, or after a gap or a comment.
        is_apart = number == 1 or not lines[number - 2].strip() or _COMMENT.match(lines[number - 2])
        if place is None or not (len(names) > 1 or is_apart) or _COMMENT.match(line):
            continue
        if not "".join(lines[number:]).strip():
            if len(names) > 1:
                raise Invalid(f"Line {number} reads as a header, and there is nothing below it")
            return None
        if len(names) == 1:
            return list(_listed(kind, [""] * number + lines[number:]))
        rows = list(_rows(lines[number:], number, delimiter, names, place))
        is_header_too = rows and rows[0][0] == number + 1 and _title(rows[0][1]) in _HEADERS[kind]
        return rows[1:] if is_header_too else rows
    return None


def _rows(
    lines: list[str], above: int, delimiter: str, names: list[str], place: int
) -> Iterator[Numbered]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    for row in reader:
        if not row or _COMMENT.match(row[0]) or list(map(_title, row)) == names:
            continue
        if "".join(row[len(names) :]).strip():
            raise Invalid(
                f"Line {above + reader.line_num} has more cells than the header. "
                f"Quote a cell that holds {delimiter!r}"
            )
        if value := row[place].strip() if place < len(row) else "":
            yield above + reader.line_num, value


def _listed(kind: RuleKind, lines: list[str]) -> Iterator[Numbered]:
    kept = [(number, line.strip()) for number, line in enumerate(lines, 1)]
    kept = [(number, line) for number, line in kept if line and not _COMMENT.match(line)]
    for number, line in kept:
        if kind is RuleKind.PATTERN:
            values = [line]
        elif kind is RuleKind.WORD:
            cells = _cells(_BULLET.sub("", line), max("\t,;", key=line.count))
            values = list(filter(None, map(str.strip, cells)))
            if len(values) > 1 and len(kept) > 1 and line[-1] not in ",;":
                raise Invalid(
                    f"Line {number} has several cells: {line[:80]}. Put each word or phrase on a "
                    'line of its own, in "quotes" if it has a comma; or head its column "word"'
                )
        else:
            values = _addresses(kind, _BULLET.sub("", _ADDRESS_COMMENT.sub("", line)))
        yield from ((number, value) for value in values)


def _addresses(kind: RuleKind, line: str) -> list[str]:
    """Also from a hosts file, or an ad blocker's `||example.com^`."""
    if hosts := _HOSTS_LINE.fullmatch(line):
        return [name for name in hosts[2].split() if "." in name and name not in _LOCAL_NAMES]
    cells = re.split(r"[\s,;]+", line) if kind is RuleKind.DOMAIN else line.split()
    values = [cell.strip("\"',;<>").removeprefix("||").removesuffix("^") for cell in cells]
    return list(filter(None, values))


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])


def _title(cell: str) -> str:
    title = cell.strip().removeprefix("#").casefold()
    return title if title == "address" else title.removesuffix("s")
