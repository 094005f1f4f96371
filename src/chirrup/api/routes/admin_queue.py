"""The review queue, appeals and the audit log, which Mastodon's API lacks."""

from collections.abc import Sequence

from chirrup.actions.moderation import appeals, decisions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Id, Params
from chirrup.api.routes.admin_reports import staff_id
from chirrup.api.routes.discovery import Offset
from chirrup.api.routing import route
from chirrup.model import clock
from chirrup.model.entities.moderation import AccountWarning, AuditEntry, Case
from chirrup.model.ids import time_of
from chirrup.model.moderation.cases import Decision
from chirrup.model.moderation.ranks import check_staff, highest_overseen
from chirrup.model.moderation.strikes import Appeal, AppealName, Strike
from chirrup.reads.accounts import of_any_standing
from chirrup.reads.moderation.members import one_member
from chirrup.reads.moderation.notices import account_entity, warning_entity
from chirrup.reads.moderation.paging import page_by_id
from chirrup.reads.moderation.queue import read_case, read_queue
from chirrup.store.moderation import audit, strikes

_PATH = "/api/v1/chirrup/admin"
_READ, _WRITE = "admin:read:reports", "admin:write:reports"


class QueuePart(Offset, frozen=True, kw_only=True):
    decided: bool = False


class Verdict(Params, frozen=True):
    decision: Decision
    text: str = ""
    version: str = ""


class AppealChoice(Paging, frozen=True):
    state: AppealName = "pending"


class AuditChoice(Paging, frozen=True):
    account_id: Id | None = None
    target_account_id: Id | None = None


@route("GET", f"{_PATH}/queue", _READ)
async def review_queue(call: Call, params: QueuePart) -> list[Case]:
    """Open cases, by severity and reach; or with `decided`, the latest decisions."""
    docket = await read_queue(call.core, call.viewer, params.part(), decided=params.decided)
    return await docket.entities()


@route("GET", f"{_PATH}/queue/{{id}}", _READ)
async def get_case(call: Call, id: int) -> Case:
    return (await (await read_case(call.core, call.viewer, id)).entities())[0]


@route("POST", f"{_PATH}/queue/{{id}}/decide", _WRITE)
async def decide_case(call: Call, params: Verdict, id: int) -> Case:
    """`text` is a label's public notice, or else the reason that the author is told.

    With the case's `version`, an edit or another decision since then is answered with 409.
    """
    what = (params.decision, params.text, params.version)
    await decisions.decide(call.core, staff_id(call), id, *what)
    return await get_case(call, id)


@route("POST", f"{_PATH}/queue/{{id}}/undo", _WRITE)
async def undo_decision(call: Call, id: int) -> Case:
    """All is as before the decision, and the case is back in the queue."""
    await decisions.undo_decision(call.core, staff_id(call), id)
    return await get_case(call, id)


@route("POST", f"{_PATH}/statuses/{{id}}/decide", _WRITE)
async def decide_status(call: Call, params: Verdict, id: int) -> Case:
    """Decides on a status, whether or not it is in the queue. `keep` restores a removed one."""
    check_staff(call.viewer)
    return await decide_case(call, params, await decisions.take_up_post(call.core, call.viewer, id))


@route("GET", f"{_PATH}/appeals", _READ)
async def list_appeals(call: Call, params: AppealChoice) -> list[AccountWarning]:
    check_staff(call.viewer)
    span, highest = params.span(40), highest_overseen(call.viewer.role)
    found = await strikes.appealed(call.core.db, Appeal[params.state.upper()], span, highest)
    link_pages(call, page_by_id(found, span))
    return await _warnings(call, found)


@route("POST", f"{_PATH}/appeals/{{id}}/approve", _WRITE)
async def approve_appeal(call: Call, id: int) -> AccountWarning:
    """Undoes the strike. An appeal has its strike's id."""
    await appeals.decide_appeal(call.core, staff_id(call), id, is_approved=True)
    return await _warning(call, id)


@route("POST", f"{_PATH}/appeals/{{id}}/reject", _WRITE)
async def reject_appeal(call: Call, id: int) -> AccountWarning:
    await appeals.decide_appeal(call.core, staff_id(call), id, is_approved=False)
    return await _warning(call, id)


@route("GET", f"{_PATH}/accounts/{{id}}/strikes", "admin:read:accounts")
async def strikes_of_account(call: Call, params: Paging, id: int) -> list[AccountWarning]:
    check_staff(call.viewer)
    member, span = await one_member(call.core, id), params.span(40)
    if member.account.role > highest_overseen(call.viewer.role):
        return []
    found = await strikes.against(call.core.db, id, span)
    link_pages(call, page_by_id(found, span))
    return await _warnings(call, found)


@route("POST", f"{_PATH}/strikes/{{id}}/undo", "admin:write:accounts")
async def undo_strike(call: Call, id: int) -> AccountWarning:
    """Lifts what it did, and restores its post."""
    await appeals.undo_strike(call.core, staff_id(call), id)
    return await _warning(call, id)


@route("GET", f"{_PATH}/audit_log", "admin:read")
async def audit_log(call: Call, params: AuditChoice) -> list[AuditEntry]:
    """An entry with no `account` was made by an automatic check, or on the command line."""
    check_staff(call.viewer)
    span = params.span(40)
    entries = await audit.page(call.core.db, span, params.account_id, params.target_account_id)
    link_pages(call, page_by_id(entries, span))
    named = await of_any_standing(
        call.core, {i for e in entries for i in (e.staff_id, e.target_id)}
    )
    accounts = {id: account_entity(account) for id, account in named.items()}
    return [
        AuditEntry(
            id=str(entry.id),
            created_at=clock.iso(time_of(entry.id)),
            action=entry.action,
            detail=entry.detail,
            account=accounts.get(entry.staff_id),
            target_account=accounts.get(entry.target_id),
            status_id=str(entry.post_id) if entry.post_id else None,
        )
        for entry in entries
    ]


async def _warnings(call: Call, found: Sequence[Strike]) -> list[AccountWarning]:
    accounts = await of_any_standing(call.core, {strike.account_id for strike in found})
    return [warning_entity(strike, accounts[strike.account_id]) for strike in found]


async def _warning(call: Call, id: int) -> AccountWarning:
    return (await _warnings(call, await strikes.by_ids(call.core.db, [id])))[0]
