"""Mastodon's admin API for reports."""

from chirrup.actions.moderation import reports as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Id, Params
from chirrup.api.routes.reports import RuleIds
from chirrup.api.routing import route
from chirrup.model.entities.moderation import AdminReport
from chirrup.model.moderation.ranks import check_staff, highest_overseen
from chirrup.model.moderation.reports import Category
from chirrup.reads.moderation.paging import page_by_id
from chirrup.reads.moderation.reports import one_report, report_entities
from chirrup.store.moderation import reports as store

_PATH = "/api/v1/admin/reports"
_READ, _WRITE = "admin:read:reports", "admin:write:reports"


class ReportChoice(Paging, frozen=True):
    resolved: bool = False
    unresolved: bool = False
    account_id: Id | None = None
    target_account_id: Id | None = None


class ReportChange(Params, frozen=True):
    category: Category | None = None
    rule_ids: RuleIds = ()


def staff_id(call: Call) -> int:
    check_staff(call.viewer)
    return call.viewer.id


@route("GET", _PATH, _READ)
async def admin_reports(call: Call, params: ReportChoice) -> list[AdminReport]:
    """Reports against staff are for admins alone."""
    check_staff(call.viewer)
    span = params.span(100)
    reports = await store.page(
        call.core.db,
        span,
        highest_overseen(call.viewer.role),
        is_resolved=None if params.resolved and params.unresolved else params.resolved,
        account_id=params.target_account_id,
        reporter_id=params.account_id,
    )
    link_pages(call, page_by_id(reports, span))
    return await report_entities(call.core, call.viewer, reports)


@route("GET", f"{_PATH}/{{id}}", _READ)
async def admin_report(call: Call, id: int) -> AdminReport:
    report = await one_report(call.core, call.viewer, id)
    return (await report_entities(call.core, call.viewer, [report]))[0]


@route("PUT", f"{_PATH}/{{id}}", _WRITE)
async def update_report(call: Call, params: ReportChange, id: int) -> AdminReport:
    await actions.reclassify_report(call.core, staff_id(call), id, params.category, params.rule_ids)
    return await admin_report(call, id)


@route("POST", f"{_PATH}/{{id}}/assign_to_self", _WRITE)
async def assign_report(call: Call, id: int) -> AdminReport:
    await actions.assign_report(call.core, staff_id(call), id, is_taken=True)
    return await admin_report(call, id)


@route("POST", f"{_PATH}/{{id}}/unassign", _WRITE)
async def unassign_report(call: Call, id: int) -> AdminReport:
    await actions.assign_report(call.core, staff_id(call), id, is_taken=False)
    return await admin_report(call, id)


@route("POST", f"{_PATH}/{{id}}/resolve", _WRITE)
async def resolve_report(call: Call, id: int) -> AdminReport:
    """Its posts leave the review queue, unless something else was raised about them."""
    await actions.resolve_report(call.core, staff_id(call), id)
    return await admin_report(call, id)


@route("POST", f"{_PATH}/{{id}}/reopen", _WRITE)
async def reopen_report(call: Call, id: int) -> AdminReport:
    await actions.reopen_report(call.core, staff_id(call), id)
    return await admin_report(call, id)
