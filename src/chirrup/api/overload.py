"""Protects SQL while the caches are down and it cannot keep up. Writes go on."""

from collections.abc import Callable
from dataclasses import replace

from falcon.asgi import Request, Response

from chirrup import metrics
from chirrup.api.busy import busy_answer
from chirrup.api.call import Call, responder
from chirrup.api.paging import Paging, posts_page
from chirrup.api.routing import all_routes
from chirrup.core import Core
from chirrup.reads.degraded import closest_timeline

DEGRADED_HEADER = "x-chirrup-degraded"
_HOME = "/api/v1/timelines/home"
_NEVER_SHED = ("/health", "/metrics", "/static/", "/media/")
_MOST_DEGRADED_AT_ONCE = 16


class LoadShedding:
    def __init__(self, core: Core, is_overloaded: Callable[[], bool]) -> None:
        self._is_overloaded = is_overloaded
        home = next(route for route in all_routes() if route.path == _HOME)
        self._degraded_home = responder(core, replace(home, handler=_degraded_home))
        self._under_way = 0

    async def process_request(self, request: Request, response: Response) -> None:
        if not self._is_overloaded() or request.method not in ("GET", "HEAD"):
            return
        if request.path.startswith(_NEVER_SHED):
            return
        # A poll never looks back, so a partial answer would leave a hole in the app for good.
        is_poll = request.has_param("min_id") or request.has_param("since_id")
        if request.path != _HOME or is_poll or self._under_way >= _MOST_DEGRADED_AT_ONCE:
            busy = busy_answer(request.scope)
            response.status, response.data, response.complete = 503, busy.body, True
            response.set_headers(busy.headers)
            metrics.REFUSALS.labels(503).inc()
            return
        self._under_way += 1
        try:
            await self._degraded_home(request, response)
        finally:
            self._under_way -= 1
        response.complete = True


async def _degraded_home(call: Call, params: Paging) -> bytes:
    scene = call.scene()
    page = await closest_timeline(scene, params.span())
    metrics.DEGRADED_PAGES.inc()
    call.response.set_header(DEGRADED_HEADER, "closest-accounts")
    call.response.append_header("access-control-expose-headers", DEGRADED_HEADER)
    return await posts_page(call, scene, page)
