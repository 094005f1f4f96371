"""Pushes less while fan-out lags. Each post records its own choice, so nothing is lost."""

from chirrup import metrics
from chirrup.core import Core
from chirrup.worker.lag import lag_seconds

_LAGGING_SECONDS = 60
_CLEARED_SECONDS = 5


class Backpressure:
    def __init__(self, core: Core, consumer: str) -> None:
        self._core = core
        self._consumer = consumer
        self._usual = core.celebrity_threshold
        self._halvings = 0

    async def adjust(self) -> None:
        """The threshold halves for each full minute of lag, and stays there until that clears."""
        lag = await lag_seconds(self._core.db, self._consumer)
        metrics.CONSUMER_LAG.labels(self._consumer).set(lag)  # also when no worker is left to tell
        minutes = int(lag // _LAGGING_SECONDS)
        self._halvings = 0 if lag < _CLEARED_SECONDS else max(self._halvings, minutes)
        # Not to 0, at which readers would stop using their inboxes.
        threshold = max(self._usual >> self._halvings, min(self._usual, 1))
        self._core.celebrity_threshold = threshold
        metrics.CELEBRITY_THRESHOLD.set(threshold)
