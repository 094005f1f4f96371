"""Stops ranking while it fails or is slow, and tries it again now and then."""

import logging

from chirrup.model import clock

SLOW = 100  # milliseconds
PATIENCE = 30 * clock.SECOND
REST = 10 * clock.SECOND

_SLICE = 5 * clock.SECOND
_FAILURES = 3  # in a row
_FEWEST_SLOW = 3  # on a quiet server, one slow ranking is the whole of a slice

log = logging.getLogger(__name__)


class Breaker:
    """The 99th percentile is past the limit when more than 1% of a slice of time's rankings are."""

    def __init__(self) -> None:
        self._next_try: int | None = None  # None while it is closed
        self._failures = 0
        self._begin_spell(0)

    def allows(self, now: int) -> bool:
        if self._next_try is None:
            return True
        if now < self._next_try:
            return False
        self._next_try = now + REST
        return True

    def failed(self, now: int) -> None:
        self._failures += 1
        if self._failures >= _FAILURES:
            self._open(now, "it keeps failing")

    def ranked(self, now: int, milliseconds: float) -> None:
        self._failures = 0
        is_slow = milliseconds > SLOW
        if self._next_try is not None:
            if not is_slow and now >= self._opened_at + REST:
                log.warning("Ranking has recovered")
                self._next_try = None
                self._begin_spell(now)
            return
        if now >= self._slice_end:
            if self._slow * 100 <= self._count or now >= self._slice_end + PATIENCE:
                self._begin_spell(now)
            elif now - self._spell_start >= PATIENCE and self._slow_in_spell >= _FEWEST_SLOW:
                self._open(now, f"its p99 has been over {SLOW} ms")
            else:
                self._begin_slice(now)
        self._count += 1
        self._slow += is_slow
        self._slow_in_spell += is_slow

    def _open(self, now: int, reason: str) -> None:
        if self._next_try is None:
            log.error("A ranked feed is chronological until ranking recovers: %s", reason)
            self._opened_at = now
        self._next_try = now + REST

    def _begin_spell(self, now: int) -> None:
        self._spell_start, self._slow_in_spell = now, 0
        self._begin_slice(now)

    def _begin_slice(self, now: int) -> None:
        self._slice_end, self._count, self._slow = now + _SLICE, 0, 0
