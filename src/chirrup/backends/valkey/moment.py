"""When the current request began. What was confirmed after that reflects every earlier write."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

import msgspec


class Moment(msgspec.Struct, gc=False):
    began: float
    # A poll's windows must also be newer than the horizon that it was given.
    windows: float
    whole_through: int = 0  # every post up to this id was readable before it read a timeline


_current: ContextVar[Moment | None] = ContextVar("moment", default=None)


def begin() -> None:
    now = monotonic()
    _current.set(Moment(now, now))


def current() -> Moment:
    return _current.get() or Moment(now := monotonic(), now)


def advance() -> None:
    """After a write. In place, so that it also holds for the task that started this one."""
    moment = current()
    moment.began = moment.windows = monotonic()


@contextmanager
def apart() -> Iterator[None]:
    """For a loader. What it makes is shared, so it must not build on this request's past."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
