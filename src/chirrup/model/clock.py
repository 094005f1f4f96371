"""Time, as whole Unix milliseconds. Call it as `clock.now()`, so that tests can move it."""

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> int:
    return time.time_ns() // 1_000_000


def from_datetime(moment: datetime) -> int:
    """A time without a zone is taken as UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)


@lru_cache(maxsize=4096)
def _date_of(day: int) -> str:
    return (_EPOCH + timedelta(days=day)).date().isoformat()


def iso_date(moment: int) -> str:
    return _date_of(moment // DAY)


def iso(moment: int) -> str:
    """Always three decimals and `Z`: strict apps parse nothing else."""
    day, of_day = divmod(moment, DAY)
    digits = str(
        1_000_000_000
        + of_day // HOUR * 10_000_000
        + of_day // MINUTE % 60 * 100_000
        + of_day % MINUTE
    )
    return f"{_date_of(day)}T{digits[1:3]}:{digits[3:5]}:{digits[5:7]}.{digits[7:]}Z"
