"""Mastodon's admin API for accounts, and roles, which it has no route for."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from chirrup.actions.deletion import delete_account
from chirrup.actions.moderation import members as actions
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Id, Params
from chirrup.api.routes.admin_reports import staff_id
from chirrup.api.routing import route
from chirrup.model.accounts import Role
from chirrup.model.entities.accounts import Empty
from chirrup.model.entities.moderation import AdminAccount
from chirrup.model.moderation.ranks import check_staff
from chirrup.model.moderation.strikes import ACTION_NAMES, Action
from chirrup.reads.moderation.members import find_members, member_entity, one_member
from chirrup.store.moderation.members import Search, State

_ONE = "/api/v1/admin/accounts/{id}"
_READ, _WRITE = "admin:read:accounts", "admin:write:accounts"
_STAFF = (Role.MODERATOR, Role.ADMIN)

Text = Annotated[str, Meta(max_length=320)]


class _AccountChoice(Paging, frozen=True):
    username: Text = ""
    display_name: Text = ""
    email: Text = ""
    by_domain: Text = ""
    ip: Text = ""


class V1AccountChoice(_AccountChoice, frozen=True):
    remote: bool = False
    active: bool = False
    pending: bool = False
    disabled: bool = False
    silenced: bool = False
    suspended: bool = False
    sensitized: bool = False
    staff: bool = False


class AccountChoice(_AccountChoice, frozen=True):
    origin: Literal["local", "remote"] = "local"
    status: State | None = None
    permissions: Literal["staff"] | None = None
    role_ids: Annotated[tuple[int, ...], Meta(max_length=20)] = ()
    invited_by: Id | None = None


class AccountAction(Params, frozen=True):
    type: Literal["none", "sensitive", "disable", "silence", "suspend"]
    text: str = ""
    report_id: Id | None = None


class RoleChange(Params, frozen=True):
    role: Literal["member", "moderator", "admin"]


@route("GET", "/api/v1/admin/accounts", _READ)
async def admin_accounts_v1(call: Call, params: V1AccountChoice) -> list[AdminAccount]:
    chosen: list[State] = [state for state in get_args(State) if getattr(params, state)]
    search = Search(chosen[-1] if chosen else "active", roles=_STAFF if params.staff else ())
    return await _find(call, params, search, is_remote=params.remote)


@route("GET", "/api/v2/admin/accounts", _READ)
async def admin_accounts(call: Call, params: AccountChoice) -> list[AdminAccount]:
    """Names and e-mail addresses match by how they begin."""
    roles = _STAFF if params.permissions else params.role_ids
    search = Search(params.status, roles=roles, invited_by=params.invited_by)
    return await _find(call, params, search, is_remote=params.origin == "remote")


async def _find(
    call: Call, params: _AccountChoice, search: Search, *, is_remote: bool
) -> list[AdminAccount]:
    check_staff(call.viewer)
    if is_remote or params.by_domain or params.ip:  # no account has any of these
        return []
    texts = {name: getattr(params, name) for name in ("username", "display_name", "email")}
    page = await find_members(call.core, search._replace(**texts), params.span(100))
    link_pages(call, page)
    return [member_entity(call.core, member) for member in page.items]


@route("GET", _ONE, _READ)
async def admin_account(call: Call, id: int) -> AdminAccount:
    check_staff(call.viewer)
    return member_entity(call.core, await one_member(call.core, id))


@route("DELETE", _ONE, _WRITE)
async def admin_delete_account(call: Call, id: int) -> AdminAccount:
    """For admins, and only once the account is suspended. It cannot be undone."""
    check_staff(call.viewer, Role.ADMIN)
    before = await admin_account(call, id)
    await delete_account(call.core, id, call.viewer.id)
    return before


@route("POST", f"{_ONE}/action", _WRITE)
async def act_on_account(call: Call, params: AccountAction, id: int) -> Empty:
    """`none` is a warning. The account is told the `text`."""
    action = Action(ACTION_NAMES.index(params.type))
    await actions.act_on_account(
        call.core, staff_id(call), id, action, params.text, params.report_id
    )
    return {}


@route("POST", f"{_ONE}/approve", _WRITE)
async def approve_sign_up(call: Call, id: int) -> AdminAccount:
    await actions.approve_sign_up(call.core, staff_id(call), id)
    return await admin_account(call, id)


@route("POST", f"{_ONE}/reject", _WRITE)
async def reject_sign_up(call: Call, id: int) -> AdminAccount:
    """Its name and e-mail address are free again."""
    before = await admin_account(call, id)
    await actions.reject_sign_up(call.core, staff_id(call), id)
    return before


@route("POST", f"{_ONE}/enable", _WRITE)
async def enable_account(call: Call, id: int) -> AdminAccount:
    return await _lift(call, id, Action.DISABLE)


@route("POST", f"{_ONE}/unsilence", _WRITE)
async def unsilence_account(call: Call, id: int) -> AdminAccount:
    return await _lift(call, id, Action.LIMIT)


@route("POST", f"{_ONE}/unsuspend", _WRITE)
async def unsuspend_account(call: Call, id: int) -> AdminAccount:
    return await _lift(call, id, Action.SUSPEND)


@route("POST", f"{_ONE}/unsensitive", _WRITE)
async def unsensitize_account(call: Call, id: int) -> AdminAccount:
    return await _lift(call, id, Action.SENSITIZE)


async def _lift(call: Call, id: int, action: Action) -> AdminAccount:
    await actions.lift_restraint(call.core, staff_id(call), id, action)
    return await admin_account(call, id)


@route("PUT", "/api/v1/chirrup/admin/accounts/{id}/role", _WRITE)
async def change_role(call: Call, params: RoleChange, id: int) -> AdminAccount:
    """For admins: of anyone below them, or to step down."""
    await actions.set_role(call.core, staff_id(call), id, Role[params.role.upper()])
    return await admin_account(call, id)
