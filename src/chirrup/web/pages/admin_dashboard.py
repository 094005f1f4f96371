"""How the server is doing, and what needs an admin."""

from typing import Literal, NamedTuple

from chirrup.actions.moderation.audit import audit
from chirrup.api.params import Params
from chirrup.core import Core
from chirrup.derived.registry import CONSUMERS
from chirrup.derived.shared_freshness import WINDOWS
from chirrup.model import clock
from chirrup.model.errors import NotFound
from chirrup.model.vitals import LATENCY_BOUNDS, SLOT, Vitals
from chirrup.reads.moderation import classifiers
from chirrup.reads.moderation.queue import count_waiting
from chirrup.store import vitals as store
from chirrup.web.plots import Plot, number, plot
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit
from chirrup.web.wording import amount
from chirrup.worker import replay
from chirrup.worker.lag import lag_seconds

_FAILURES_SHOWN = 10
_REPORTS_ARRIVE = clock.SECOND  # after a slot's end


class Period(NamedTuple):
    label: str
    step: int
    points: int


_PERIODS = {
    "15m": Period("15 minutes", SLOT, 90),
    "2h": Period("2 hours", clock.MINUTE, 120),
    "24h": Period("24 hours", 15 * clock.MINUTE, 96),
}


class Shown(Params, frozen=True):
    period: Literal["15m", "2h", "24h"] = "15m"


@page("GET", "/admin", Access.ADMIN)
async def dashboard(visit: Visit, params: Shown) -> None:
    await _show(visit, "console/dashboard.html", params)


@page("GET", "/admin/vitals", Access.ADMIN)
async def vitals(visit: Visit, params: Shown) -> None:
    """The part of the dashboard that its script asks for again."""
    if not visit.wants_fragment:
        return visit.redirect(f"/admin?period={params.period}")
    return await _show(visit, "console/vitals.html", params)


@page("POST", "/admin/consumers/{name}/retry", Access.ADMIN, form=dashboard)
async def retry_failed_events(visit: Visit, name: str) -> None:
    consumer = next((each for each in (WINDOWS, *CONSUMERS) if each.name == name), None)
    if consumer is None:
        raise NotFound
    await visit.core.write(0, lambda tx: audit(tx, visit.viewer.id, "retry_events", name))
    handled, failed = await replay.retry(visit.core, consumer)
    visit.back(f"{amount(handled, 'event')} handled, {failed:,} still set aside.", default="/admin")


async def _show(visit: Visit, template: str, params: Shown) -> None:
    core, period = visit.core, _PERIODS[params.period]
    end = (clock.now() - _REPORTS_ARRIVE) // SLOT * SLOT
    [last_minute] = await store.history(core.db, end - clock.MINUTE, clock.MINUTE, 1)
    names = sorted({each.name for each in CONSUMERS} | await store.consumers(core.db, WINDOWS.name))
    lags = {name: await lag_seconds(core.db, name) for name in names}
    visit.render(
        template,
        period=params.period,
        periods=_PERIODS,
        plots=await _plots(core, period, end, max(lags.values())),
        last_minute=last_minute,
        lags=lags,
        failure_counts=await store.failure_counts(core.db),
        failures=await store.newest_failures(core.db, _FAILURES_SHOWN),
        waiting=await count_waiting(core, visit.viewer),
        classifiers=await classifiers.status(core),
    )


async def _plots(core: Core, period: Period, end: int, lag: float) -> list[Plot]:
    span, seconds = period.step * period.points, period.step / clock.SECOND
    history = await store.history(core.db, end - span, period.step, period.points)
    [total] = await store.history(core.db, end - span, span, 1)

    def rate(name: str) -> list[float]:
        return [getattr(each, name) / seconds for each in history]

    is_pure_pull = not (core.celebrity_threshold or total.deliveries)
    return [
        plot(
            "Requests",
            f"{total.requests:,}",
            f"in {period.label}",
            "/s",
            ("Requests", "calm", rate("requests")),
            least=1,
        ),
        plot(
            "Latency",
            "–" if total.mean_ms is None else f"{number(total.mean_ms)} ms",
            _about_latency(total),
            " ms",
            ("Mean", "calm", [each.mean_ms for each in history]),
            least=1,
        ),
        plot(
            "Errors",
            f"{total.failed:,}",
            f"failed or shed, and {total.refused:,} refused",
            "/s",
            ("4xx", "muted", rate("refused")),
            ("5xx", "alarm", rate("failed") if total.failed else []),
            least=1,
        ),
        plot(
            "Consumer lag",
            f"{lag:.1f} s",
            "now, for the slowest",
            " s",
            ("Lag", "calm", [each.lag_ms / clock.SECOND for each in history]),
            least=5,
        ),
        plot(
            "Deliveries",
            f"{total.deliveries:,}",
            "as all posts are pulled when read" if is_pure_pull else "to followers' inboxes",
            "/s",
            ("Deliveries", "calm", rate("deliveries")),
            least=1,
        ),
        plot(
            "Cache hits",
            "–" if total.hit_percent is None else f"{number(total.hit_percent)}%",
            f"of {amount(total.cache_reads, 'read')}",
            "%",
            ("Hits", "calm", [each.hit_percent for each in history]),
            least=100,
        ),
    ]


def _about_latency(total: Vitals) -> str:
    if not total.answered:
        return "with no requests"
    if bound := total.p99_bound:
        return f"on average; 99% within {bound:,} ms"
    return f"on average; 1% over {LATENCY_BOUNDS[-1]:,} ms"
