"""OAuth's login page: a member lets an app act for them."""

from urllib.parse import urlencode

import msgspec

from chirrup.actions import oauth
from chirrup.actions.passwords import account_with_password
from chirrup.api.body import parse_form
from chirrup.api.params import Params, convert
from chirrup.core import Core
from chirrup.model.errors import Invalid, Refusal
from chirrup.model.oauth import OUT_OF_BAND, App
from chirrup.reads.oauth import check_standing
from chirrup.reads.viewers import VIEWERS
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit

_CHALLENGE_LENGTH = 43  # of a SHA-256 digest in unpadded base64


class Authorization(Params, frozen=True):
    client_id: str
    redirect_uri: str
    response_type: str = "code"
    scope: str | None = None
    state: str | None = None
    code_challenge: str | None = None
    code_challenge_method: str | None = None


class Decision(Params, frozen=True):
    login: str = ""
    password: str = ""
    deny: bool = False


@page("GET", "/oauth/authorize", Access.IGNORED)
@page("POST", "/oauth/authorize", Access.IGNORED)
async def authorize(visit: Visit) -> None:
    """The password comes with the decision and no cookie is read, so no site can forge one."""
    core = visit.core
    try:
        asked = convert(visit.typed or parse_form(visit.request.query_string), Authorization)
        decision = convert(visit.typed or {}, Decision)
        app = await oauth.known_app(core, asked.client_id)
        scopes = _checked_scopes(app, asked)
    except Refusal as refusal:
        # Never a redirect: anyone can register an app, and the page would forward to it.
        visit.response.status = 400
        return visit.render("error.html", status=400, message=str(refusal))

    if decision.deny:
        return _send_back(visit, app, asked, error="access_denied")
    if visit.typed:
        try:
            account_id = await _log_in(core, decision)
        except Refusal as refusal:
            visit.response.status, visit.problem = refusal.status, str(refusal)
        else:
            code = await oauth.issue_code(
                core, account_id, app, scopes, asked.redirect_uri, asked.code_challenge or None
            )
            return _send_back(visit, app, asked, code=code)
    carried = {name: value for name, value in msgspec.structs.asdict(asked).items() if value}
    return visit.render("authorize.html", app=app, abilities=_abilities(scopes), carried=carried)


async def _log_in(core: Core, decision: Decision) -> int:
    account_id = await account_with_password(core, decision.login, decision.password)
    viewer = await core.load_one(VIEWERS, account_id) if account_id else None
    if not viewer:
        raise Invalid("That username or password is wrong.")
    check_standing(viewer.standing)
    return viewer.id


def _send_back(visit: Visit, app: App, asked: Authorization, **answer: str) -> None:
    if asked.redirect_uri == OUT_OF_BAND:
        return visit.render("code.html", app=app, code=answer.get("code"))
    query = urlencode(answer | ({"state": asked.state} if asked.state else {}))
    joiner = "&" if "?" in asked.redirect_uri else "?"
    visit.response.status = 302
    visit.response.location = f"{asked.redirect_uri}{joiner}{query}"
    return None


def _checked_scopes(app: App, asked: Authorization) -> tuple[str, ...]:
    if asked.redirect_uri not in app.redirect_uris:
        raise Invalid("The redirect_uri is not one that the application registered")
    if asked.response_type != "code":
        raise Invalid("The response_type must be code")
    if asked.code_challenge and (
        asked.code_challenge_method != "S256" or len(asked.code_challenge) != _CHALLENGE_LENGTH
    ):
        raise Invalid("The code_challenge must be made with the S256 method")
    return oauth.scopes_for(app, asked.scope)


_ABILITIES = {
    "read": "Read your timelines, messages and settings",
    "write": "Post, and change your account",
    "follow": "Follow, mute and block accounts",
    "push": "Send you push notifications",
    "profile": "See your profile",
}


def _abilities(scopes: tuple[str, ...]) -> list[str]:
    return [_ABILITIES.get(scope) or _narrow_ability(scope) for scope in scopes]


def _narrow_ability(scope: str) -> str:
    verb, _, subject = scope.removeprefix("admin:").partition(":")
    owner = "the server's" if scope.startswith("admin:") else "your"
    return f"{'Read' if verb == 'read' else 'Change'} {owner} {subject.replace('_', ' ') or 'data'}"
