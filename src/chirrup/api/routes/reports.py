"""Reporting an account, one's own strikes, and appeals."""

from typing import Annotated

from msgspec import Meta

from chirrup.actions.moderation.appeals import appeal_strike
from chirrup.actions.moderation.reports import file_report
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Id, Params
from chirrup.api.routing import route
from chirrup.model.entities.moderation import AccountWarning, Report
from chirrup.model.moderation.reports import MAX_POSTS, Category
from chirrup.model.site import MAX_RULES
from chirrup.reads.accounts import active_account
from chirrup.reads.moderation.notices import report_entity, warning_entity
from chirrup.reads.moderation.paging import page_by_id
from chirrup.store.moderation import strikes

RuleIds = Annotated[tuple[Id, ...], Meta(max_length=MAX_RULES)]


class NewReport(Params, frozen=True):
    account_id: Id
    status_ids: Annotated[tuple[Id, ...], Meta(max_length=MAX_POSTS)] = ()
    comment: str = ""
    category: Category = "other"
    rule_ids: RuleIds = ()


class NewAppeal(Params, frozen=True):
    text: str


@route("POST", "/api/v1/reports", "write:reports")
async def create_report(call: Call, params: NewReport) -> Report:
    """The account is not told who reported it."""
    core, target_id = call.core, params.account_id
    what = (params.status_ids, params.comment, params.category, params.rule_ids)
    report = await file_report(core, call.viewer, target_id, *what)
    return report_entity(report, await active_account(core, target_id))


@route("GET", "/api/v1/chirrup/strikes", "read:accounts")
async def own_strikes(call: Call, params: Paging) -> list[AccountWarning]:
    """What moderators have done to the account, and why."""
    account, span = await active_account(call.core, call.viewer.id), params.span()
    page = page_by_id(await strikes.against(call.core.db, account.id, span), span)
    link_pages(call, page)
    return [warning_entity(strike, account) for strike in page.items]


@route("POST", "/api/v1/chirrup/strikes/{id}/appeal", "write:accounts")
async def appeal_own_strike(call: Call, params: NewAppeal, id: int) -> AccountWarning:
    """Once for each strike, within 20 days."""
    await appeal_strike(call.core, call.viewer.id, id, params.text)
    [strike] = await strikes.by_ids(call.core.db, [id])
    return warning_entity(strike, await active_account(call.core, call.viewer.id))
