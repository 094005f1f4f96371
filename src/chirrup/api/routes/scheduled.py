"""Scheduled statuses. They are made by `POST /api/v1/statuses`."""

from chirrup.actions import scheduling
from chirrup.api.call import Call
from chirrup.api.drafts import Time, scheduled_time
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Params
from chirrup.api.routing import route
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.statuses import ScheduledStatus
from chirrup.reads.scheduled import own_scheduled, scheduled_page, scheduled_status


class NewTime(Params, frozen=True):
    scheduled_at: Time


@route("GET", "/api/v1/scheduled_statuses", "read:statuses")
async def list_scheduled(call: Call, params: Paging) -> list[ScheduledStatus]:
    page = await scheduled_page(call.core, call.viewer.id, params.span())
    link_pages(call, page)
    return page.items


@route("GET", "/api/v1/scheduled_statuses/{id}", "read:statuses")
async def get_scheduled(call: Call, id: int) -> ScheduledStatus:
    return await scheduled_status(call.core, call.viewer.id, id)


@route("PUT", "/api/v1/scheduled_statuses/{id}", "write:statuses")
async def reschedule(call: Call, params: NewTime, id: int) -> ScheduledStatus:
    scheduled = await own_scheduled(call.core, call.viewer.id, id)
    await scheduling.reschedule(call.core, scheduled, scheduled_time(params.scheduled_at))
    return await get_scheduled(call, id)


@route("DELETE", "/api/v1/scheduled_statuses/{id}", "write:statuses")
async def cancel_scheduled(call: Call, id: int) -> Empty:
    await scheduling.cancel(call.core, await own_scheduled(call.core, call.viewer.id, id))
    return {}
