"""The server's recent history, as the dashboard plots it."""

import msgspec

from chirrup.model import clock

SLOT = 10 * clock.SECOND
KEPT = clock.DAY + clock.HOUR
LATENCY_BOUNDS = (1, 5, 20, 100, 500, 2500)  # milliseconds
PEAKS = ("lag_ms", "lost_shards")  # over time and processes; the other figures add up


class Vitals(msgspec.Struct, array_like=True):
    moment: int
    answered: int = 0
    microseconds: int = 0
    over_1_ms: int = 0
    over_5_ms: int = 0
    over_20_ms: int = 0
    over_100_ms: int = 0
    over_500_ms: int = 0
    over_2500_ms: int = 0
    refused: int = 0  # with a 4xx
    failed: int = 0  # with a 5xx
    cache_reads: int = 0
    cache_misses: int = 0
    deliveries: int = 0
    unranked: int = 0  # ranked feeds that fell back to time order
    degraded: int = 0  # home pages cut short under overload
    lag_ms: int = 0
    lost_shards: int = 0

    @property
    def requests(self) -> int:
        return self.answered + self.refused + self.failed

    @property
    def mean_ms(self) -> float | None:
        return self.microseconds / self.answered / 1000 if self.answered else None

    @property
    def p99_bound(self) -> int | None:
        """The lowest of the bounds within which 99% of the answers came, if there is one."""
        for bound in LATENCY_BOUNDS:
            if self.answered and getattr(self, f"over_{bound}_ms") * 100 <= self.answered:
                return bound
        return None

    @property
    def hit_percent(self) -> float | None:
        hits = max(0, self.cache_reads - self.cache_misses)
        return 100 * hits / self.cache_reads if self.cache_reads else None
