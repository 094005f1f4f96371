"""Invitations, which Mastodon's API lacks."""

from chirrup.actions.moderation.invitations import invite, revoke_invitation
from chirrup.api.call import Call
from chirrup.api.paging import Paging, link_pages
from chirrup.api.params import Params, Seconds
from chirrup.api.routing import route
from chirrup.model import clock
from chirrup.model.entities import moderation as entities
from chirrup.model.ids import time_of
from chirrup.model.moderation.invitations import Invitation
from chirrup.model.moderation.ranks import check_staff
from chirrup.reads.moderation.paging import page_by_id
from chirrup.store.moderation import invitations as store

_PATH = "/api/v1/chirrup/invitations"


class NewInvitation(Params, frozen=True):
    max_uses: int | None = None
    expires_in: Seconds | None = None
    note: str = ""


@route("GET", _PATH, "read:accounts")
async def own_invitations(call: Call, params: Paging) -> list[entities.Invitation]:
    return await _page(call, params, call.viewer.id)


@route("GET", "/api/v1/chirrup/admin/invitations", "admin:read:accounts")
async def all_invitations(call: Call, params: Paging) -> list[entities.Invitation]:
    check_staff(call.viewer)
    return await _page(call, params, None)


@route("POST", _PATH, "write:accounts")
async def create_invitation(call: Call, params: NewInvitation) -> entities.Invitation:
    """Its `code` is the `invite_code` of a sign-up."""
    made = await invite(call.core, call.viewer.id, params.max_uses, params.expires_in, params.note)
    return _entity(call, made)


@route("DELETE", f"{_PATH}/{{id}}", "write:accounts")
async def delete_invitation(call: Call, id: int) -> entities.Invitation:
    """It expires at once. Those whom it let in stay."""
    return _entity(call, await revoke_invitation(call.core, call.viewer, id))


async def _page(call: Call, params: Paging, account_id: int | None) -> list[entities.Invitation]:
    span = params.span(40)
    page = page_by_id(await store.page(call.core.db, span, account_id), span)
    link_pages(call, page)
    return [_entity(call, invitation) for invitation in page.items]


def _entity(call: Call, invitation: Invitation) -> entities.Invitation:
    return entities.Invitation(
        id=str(invitation.id),
        account_id=str(invitation.account_id),
        code=invitation.code,
        url=invitation.url(call.core.settings),
        note=invitation.note,
        uses=invitation.uses,
        max_uses=invitation.most_uses,
        created_at=clock.iso(time_of(invitation.id)),
        expires_at=clock.iso(invitation.expires_at) if invitation.expires_at else None,
        expired=not invitation.is_live,
    )
