"""Reads dates as files spell them, and refuses those that could mean two things."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from dateutil import parser

from chirrup.model import clock
from chirrup.model.errors import Invalid

_EXAMPLE = "2024-02-01T09:30:00Z"
_NUMBER = re.compile(r"(\d{1,19})(?:[.,](\d+))?", re.ASCII)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_YEAR = re.compile(r"(?<![\d:+])\d{4}")
_MONTH_NAME = re.compile(r"[A-Za-z]{3}")
# People mean GMT+2 as two hours ahead; dateutil would read it as POSIX does, as two behind.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_MILLISECONDS_BY_DIGITS = {9: 1e3, 10: 1e3, 12: 1, 13: 1, 15: 1e-3, 16: 1e-3, 18: 1e-6, 19: 1e-6}
_AS_ON_X = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d [+-]\d{4}) (\d{4})", re.ASCII)
_MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate(re.findall("...", "JanFebMarAprMayJunJulAugSepOctNovDec"), 1)
}
_DEFAULTS = datetime(1904, 1, 1), datetime(1908, 3, 3)
_LONGEST = 200
_WRITABLE = range(clock.from_datetime(datetime.min), clock.from_datetime(datetime.max) + 1)


def parse_date(cell: str, day_first: bool | None = None) -> int:
    """Unix milliseconds. A time without a zone is UTC. `day_first` settles 01/02/2024."""
    if len(text := cell.strip()) > _LONGEST:  # dateutil is slow, and its answers are kept
        raise Invalid(f"{text[:60]!r}… is too long for a date. Write it like {_EXAMPLE}")
    if (moment := _parse(text, day_first)) not in _WRITABLE:
        raise Invalid(f"{text!r} is outside the years 1 to 9999, in UTC")
    return moment


def _parse(text: str, day_first: bool | None) -> int:
    if number := _NUMBER.fullmatch(text):
        whole, fraction = number.groups("0")
        if scale := _MILLISECONDS_BY_DIGITS.get(len(whole)):
            return round(float(f"{whole}.{fraction}") * scale)
        if len(whole) == 5:
            raise Invalid(
                f"{text!r} may be a spreadsheet's day number, which counts from 1900 or from 1904. "
                f"Format the column as a date, such as {_EXAMPLE}"
            )
        if len(whole) not in (8, 14):  # 20240201, with or without a time
            raise Invalid(
                f"{text!r} is not clearly a date. Write Unix seconds or milliseconds, or {_EXAMPLE}"
            )
    else:
        try:
            return clock.from_datetime(datetime.fromisoformat(_as_iso(text)))
        except ValueError:
            pass
    try:
        return _parse_loosely(" ".join(text.split()), day_first)
    except (ValueError, ArithmeticError):
        raise Invalid(f"{text[:60]!r} is not a whole date. Write it like {_EXAMPLE}") from None


def order_of(cells: Iterable[str]) -> bool | None:
    """Whether a column of dates like 01/02/2024 has the day first, if one of them shows it."""
    for cell in cells:
        if not (numbers := _YEAR_LAST.search(cell)):
            break
        if max(first := int(numbers[1]), int(numbers[3])) > 12:
            return first > 12
    return None


def _as_iso(text: str) -> str:
    """An X archive has a date like this in each post, and dateutil takes 30 times as long."""
    if text[:1].isdigit() or not (parts := _AS_ON_X.fullmatch(text)):
        return text
    return f"{parts[4]}-{_MONTHS.get(parts[1])}-{parts[2]}T{parts[3].replace(' ', '')}"


@lru_cache(maxsize=4096)
def _parse_loosely(text: str, day_first: bool | None) -> int:
    numbers = _YEAR_LAST.search(text)
    if numbers:
        first, second = int(numbers[1]), int(numbers[3])
        if day_first is None:
            if first != second and max(first, second) <= 12:
                raise Invalid(
                    f"{text!r} could have the day or the month first. "
                    f"Pass --day-first or --month-first, or write it like {_EXAMPLE}"
                )
            day_first = first > 12
        elif (second if day_first else first) > 12:
            raise Invalid(f"{text!r} does not have the {'day' if day_first else 'month'} first")
    elif not _YEAR.search(text) and not _MONTH_NAME.search(text):
        raise ValueError(text)
    # Whatever the text leaves out is taken from the default, and so differs between the two.
    one, other = (
        parser.parse(
            _BEFORE_OFFSET.sub("", text),
            default=default,
            dayfirst=bool(numbers and day_first),
            tzinfos=_zone,
        )
        for default in _DEFAULTS
    )
    if one != other:
        raise ValueError(text)
    return clock.from_datetime(one)


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if offset is None and name:
        raise Invalid(f"The zone {name} differs by country. Write an offset, such as -05:00")
    return timezone(timedelta(seconds=offset)) if offset else UTC
