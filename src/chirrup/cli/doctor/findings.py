"""What a check has to say."""

from collections.abc import AsyncIterator, Callable
from enum import StrEnum
from typing import NamedTuple

from chirrup.model.settings import Settings


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # the server works, but less well or less safely than it could
    PROBLEM = "problem"


class Finding(NamedTuple):
    level: Level
    text: str
    remedy: str = ""
    subject: str = ""  # if not that of its check


# One that has nothing to look at, such as a service that is not set, yields nothing.
Check = Callable[[Settings], AsyncIterator[Finding]]


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def warning(text: str, remedy: str = "") -> Finding:
    return Finding(Level.WARNING, text, remedy)


def problem(text: str, remedy: str = "") -> Finding:
    return Finding(Level.PROBLEM, text, remedy)


def size(count: float) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:,.1f} MiB"
