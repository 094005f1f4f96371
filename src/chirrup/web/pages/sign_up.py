"""Signing up, and waiting for a confirmation or an approval."""

from chirrup.actions.accounts import sign_up
from chirrup.actions.security import credentials
from chirrup.actions.security.logins import proof_of
from chirrup.actions.security.passes import checked_pass
from chirrup.api.limits import address_of
from chirrup.api.params import Params
from chirrup.model.accounts import Standing
from chirrup.model.errors import Invalid
from chirrup.model.limits import SIGN_UP
from chirrup.model.security import Purpose
from chirrup.model.site import DocumentKind
from chirrup.reads.accounts import ACCOUNTS
from chirrup.reads.moderation.invitations import usable_invitation
from chirrup.reads.security import safeguards_of, username_of
from chirrup.reads.site import current_rules, versions_of
from chirrup.web.pages.login import open_session
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit


class Invited(Params, frozen=True):
    invite: str = ""


class SignUp(Invited, frozen=True):
    username: str = ""
    email: str = ""
    password: str = ""
    reason: str = ""
    agreement: bool = False


class Address(Params, frozen=True):
    email: str = ""


@page("GET", "/signup", Access.VISITOR)
async def sign_up_form(visit: Visit, params: Invited) -> None:
    if visit.account and visit.typed is None:
        return visit.redirect("/home", "You already have an account here.")
    core, code = visit.core, params.invite or visit.typed_text("invite")
    invitation = await usable_invitation(core, code) if code else None
    return visit.render(
        "security/sign_up.html",
        invitation=invitation,
        is_lapsed=bool(code and not invitation),
        inviter=await core.load_one(ACCOUNTS, invitation.account_id) if invitation else None,
        rules=await current_rules(core),
        documents=[
            kind.value
            for kind in (DocumentKind.TERMS, DocumentKind.PRIVACY)
            if await versions_of(core, kind)
        ],
    )


@page("POST", "/signup", Access.VISITOR, limit=SIGN_UP)
async def join(visit: Visit, params: SignUp) -> None:
    if not params.agreement:
        raise Invalid("To join, agree to the server’s rules")
    id = await sign_up(
        visit.core,
        params.username.strip().removeprefix("@"),
        params.email,
        params.password,
        params.reason,
        params.invite,
        address_of(visit.core, visit.request),
    )
    await open_session(visit, await proof_of(visit.core.db, id), "/welcome")


@page("GET", "/waiting", Access.KNOWN)
async def waiting(visit: Visit) -> None:
    standing = visit.viewer.standing
    if standing not in (Standing.UNCONFIRMED, Standing.PENDING):
        return visit.redirect("/welcome" if visit.account else "/settings/standing")
    own = await safeguards_of(visit.core, visit.viewer.id)
    return visit.render("security/waiting.html", own=own, is_confirmed=standing == Standing.PENDING)


@page("POST", "/waiting", Access.KNOWN)
async def send_again(visit: Visit, params: Address) -> None:
    await credentials.resend_confirmation(visit.core, visit.viewer.id, params.email)
    visit.redirect("/waiting", "Another link is on its way.")


@page("GET", "/confirm/{key}", Access.VISITOR)
async def confirmation_form(visit: Visit, key: str) -> None:
    """It takes a press of a button, since mail filters open every link."""
    mailed = await checked_pass(visit.core.db, key, Purpose.CONFIRM)
    name = await username_of(visit.core, mailed.account_id)
    visit.render("security/confirm.html", name=name, email=mailed.email)


@page("POST", "/confirm/{key}", Access.VISITOR)
async def confirm(visit: Visit, key: str) -> None:
    account_id = await credentials.confirm_email(visit.core, key)
    if not visit.bearer or visit.bearer.account_id != account_id:
        onward = "/login"
    else:
        onward = "/settings/security" if visit.account else "/waiting"
    visit.redirect(onward, "Your address is confirmed.")
