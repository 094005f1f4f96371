"""Logging in and out."""

from chirrup.actions.passwords import account_with_password
from chirrup.api.params import Params
from chirrup.model.errors import Invalid
from chirrup.web import sessions
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit


class Onward(Params, frozen=True):
    next: str = "/home"


class Login(Onward, frozen=True):
    login: str = ""
    password: str = ""


@page("GET", "/login", Access.VISITOR)
async def login_form(visit: Visit, params: Onward) -> None:
    if visit.account:
        return visit.redirect(params.next)
    return visit.render("login.html", next=params.next)


@page("POST", "/login", Access.VISITOR)
async def log_in(visit: Visit, params: Login) -> None:
    account_id = await account_with_password(visit.core, params.login, params.password)
    if not account_id:
        raise Invalid("That username or password is wrong.")
    await sessions.log_in(visit, account_id)
    visit.redirect(params.next)


@page("POST", "/logout", Access.KNOWN)
async def log_out(visit: Visit) -> None:
    await sessions.log_out(visit)
    visit.redirect("/", "You are logged out.")
