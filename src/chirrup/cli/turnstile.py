"""Lets a few requests begin in each turn of the event loop, and refuses those that wait too long.

A write takes several turns, and in a cluster so does a read. If a turn began every request that had
arrived, they would wait in each for a crowd that a plain read waits for once.

A request is refused only if it is both late and in a long queue: one slow turn refuses nothing,
and neither does a crowd that is served in time.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from time import monotonic
from typing import Any

from uvicorn.server import ServerState

from chirrup import metrics
from chirrup.api.busy import busy_answer
from chirrup.backends.pacing import QUEUE

_PLACES = 8  # in a turn
_REFUSALS = 4 * _PLACES  # which take about as long
_SHORT_QUEUE = 128
_PATIENCE = 0.5  # seconds of delay that a passing burst may cause
_PATIENCE_UNDER_LOAD = 0.1
_UNDER_LOAD_SECONDS = 2  # after a refusal
_COUNT_SECONDS = 0.05
_NEVER_REFUSED = ("/health", "/metrics")

# Makes a task of uvicorn's record of a request, and the app that answers it.
Begin = Callable[[Any, Any], None]


class Turnstile:
    def __init__(self, server: ServerState) -> None:
        self._loop = asyncio.get_running_loop()
        self._under_way = server.tasks
        self._places = _PLACES
        self._waiting: deque[tuple[float, tuple[Begin, Any, Any]]] = deque()
        self._unanswered: list[tuple[float, Any]] = []
        self._is_backed_up = False
        self._counted_at = self._refused_at = float("-inf")
        self._count_refusal = metrics.REFUSALS.labels(503).inc

    def enter(self, begin: Begin, request: Any, app: Any) -> None:
        if not self._places:
            self._waiting.append((monotonic(), (begin, request, app)))
            return
        if self._places == _PLACES:
            self._loop.call_soon(self._next_turn)
        self._places -= 1
        if len(self._under_way) > _SHORT_QUEUE and self._would_wait_in_vain(request):
            app = partial(self._refuse, app)
        begin(request, app)

    def _next_turn(self) -> None:
        self._places = _PLACES
        if waiting := self._waiting:
            # When not all can be served, let it be those that are still in time.
            take = waiting.pop if self._refuse_the_late() else waiting.popleft
            while self._places and waiting:
                self.enter(*take()[1])
        QUEUE.delay = monotonic() - waiting[0][0] if waiting else 0.0

    def _refuse_the_late(self) -> bool:
        waiting, refused = self._waiting, 0
        late = self._late_before()
        while refused < _REFUSALS and len(waiting) > _SHORT_QUEUE and waiting[0][0] < late:
            begin, request, app = waiting.popleft()[1]
            begin(request, partial(self._refuse, app))
            refused += 1
        return refused > 0

    def _late_before(self) -> float:
        now = monotonic()
        is_under_load = now - self._refused_at < _UNDER_LOAD_SECONDS
        return now - (_PATIENCE_UNDER_LOAD if is_under_load else _PATIENCE)

    def _would_wait_in_vain(self, request: Any) -> bool:
        """Whether a long queue has formed further in, as for the database."""
        if (now := monotonic()) > self._counted_at + _COUNT_SECONDS:
            self._counted_at, late = now, self._late_before()
            self._unanswered = [
                (since, each)
                for since, each in self._unanswered
                # An upload's time is its sender's.
                if not (each.response_started or each.disconnected or each.more_body)
            ]
            self._is_backed_up = sum(since < late for since, _ in self._unanswered) > _SHORT_QUEUE
        if not self._is_backed_up:
            self._unanswered.append((now, request))
        return self._is_backed_up

    async def _refuse(self, app: Any, scope: Any, receive: Any, send: Any) -> None:
        if scope["path"] in _NEVER_REFUSED:
            await app(scope, receive, send)
            return
        self._refused_at = monotonic()
        self._count_refusal()
        busy = busy_answer(scope)
        await send({"type": "http.response.start", "status": 503, "headers": busy.raw_headers})
        await send({"type": "http.response.body", "body": busy.body})


turnstile_of = cache(Turnstile)
