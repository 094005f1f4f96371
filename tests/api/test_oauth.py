import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from chirrup.model import clock
from tests.support.login import APP_SCOPES, CALLBACK, OUT_OF_BAND, PASSWORD, LoginPage, register
from tests.support.server import URL, Person

# From RFC 7636, appendix B.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
PKCE = {
    "code_challenge": "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
    "code_challenge_method": "S256",
}


class App:
    def __init__(self, server, credentials):
        self.server, self.http, self.credentials = server, server.http, credentials

    async def open_page(self, path="/oauth/authorize", **query):
        usual = {"client_id": self.credentials["client_id"], "redirect_uri": CALLBACK}
        return await self.http.get(path, params=usual | {"response_type": "code"} | query)

    async def log_in(self, login="ada", password=PASSWORD, **query):
        page = LoginPage((await self.open_page(**query)).text)
        return await self.http.post(page.action, data=page.filled(login, password))

    async def code(self, **query):
        return sent_back(await self.log_in(**query))["code"]

    async def ask(self, grant_type, **params):
        form = self.credentials | {"grant_type": grant_type} | params
        return await self.http.post("/oauth/token", data=form)

    async def exchange(self, code, redirect_uri=CALLBACK, **params):
        return await self.ask("authorization_code", code=code, redirect_uri=redirect_uri, **params)

    async def member(self, **query):
        return self.holder(await self.exchange(await self.code(**query)))

    def holder(self, response):
        return Person(self.server, None, None, response.json()["access_token"])


@pytest.fixture
async def app(server):
    await server.person("ada", email="ada@example.com", password=PASSWORD)
    return App(server, await register(server))


def sent_back(response):
    assert response.status_code == 302, response.text
    assert response.headers["location"].startswith(f"{CALLBACK}?")
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


def refusal(response):
    assert response.json()["error_description"]
    return response.status_code, response.json()["error"]


async def test_a_phone_app_logs_in_and_posts(app):
    state = 'a&b="<c> é'
    answer = sent_back(await app.log_in("Ada@Example.com", scope=APP_SCOPES, state=state))
    response = await app.exchange(answer["code"])

    token = response.json()
    assert answer["state"] == state
    assert (token["token_type"], token["scope"]) == ("Bearer", APP_SCOPES)
    assert type(token["created_at"]) is int
    assert abs(token["created_at"] - time.time()) < 600
    assert "no-store" in response.headers["cache-control"]
    status = await app.holder(response).post()
    assert (status["account"]["username"], status["application"]["name"]) == ("ada", "Tusk")


async def test_a_terminal_app_has_its_code_shown(app):
    shown = await app.log_in(path="/oauth/authorize/", redirect_uri=OUT_OF_BAND)
    response = await app.exchange(LoginPage(shown.text).code, OUT_OF_BAND)
    assert response.json()["scope"] == "read"


async def test_a_wrong_password_or_a_denial_gives_no_code(app):
    for login, password in [("ada", "wrong password"), ("nobody", PASSWORD)]:
        response = await app.log_in(login, password)
        assert response.status_code == 422
        assert "username or password is wrong" in response.text
    page = LoginPage((await app.open_page(state="s")).text)
    denied = await app.http.post(page.action, data=page.filled("ada") | {"deny": "1"})
    assert sent_back(denied) == {"error": "access_denied", "state": "s"}


async def test_a_bad_request_for_the_page_is_never_redirected(server):
    app = App(server, await register(server, "read", name="<script>x</script>"))
    page = await app.open_page()
    assert "&lt;script&gt;x" in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    for query in [
        {"client_id": "unknown"},
        {"redirect_uri": f"{CALLBACK}/other"},
        {"response_type": "token"},
        {"scope": "read write"},
        PKCE | {"code_challenge_method": "plain"},
    ]:
        assert (await app.open_page(**query)).status_code == 400, query


async def test_a_code_works_once_for_its_own_app_and_address(app, advance_clock):
    other = App(app.server, await register(app.server))
    used, late = await app.code(), await app.code()
    assert (await app.exchange(used)).status_code == 200
    refused = [
        await app.exchange(used),
        await other.exchange(await app.code()),
        await app.exchange(await app.code(), OUT_OF_BAND),
    ]
    advance_clock(11 * clock.MINUTE)
    refused.append(await app.exchange(late))
    assert [refusal(response) for response in refused] == [(400, "invalid_grant")] * 4


async def test_pkce_needs_the_verifier(app):
    for query, proof in [(PKCE, ""), (PKCE, VERIFIER[::-1]), ({}, VERIFIER)]:
        response = await app.exchange(await app.code(**query), code_verifier=proof)
        assert refusal(response) == (400, "invalid_grant")
    assert (await app.exchange(await app.code(**PKCE), code_verifier=VERIFIER)).status_code == 200


async def test_scopes_limit_a_token_and_broad_ones_include_narrow_ones(app):
    bob = await app.server.person("bob")
    paths = [
        ("GET", "accounts/verify_credentials"),
        ("GET", "timelines/home"),
        ("POST", "statuses"),
        ("POST", f"accounts/{bob.id}/follow"),
    ]
    for scope, statuses in {
        "read": [200, 200, 403, 403],
        "profile": [200, 403, 403, 403],
        "write:statuses": [403, 403, 200, 403],
        "follow": [403, 403, 403, 200],
    }.items():
        ada = await app.member(scope=scope)
        assert [(await ada.call(*path, status="hi")).status_code for path in paths] == statuses
    for scope in ("admin:read", "everything"):
        assert refusal(await app.ask("client_credentials", scope=scope)) == (400, "invalid_scope")


async def test_an_app_gets_its_own_token_by_form_json_or_basic(server):
    app = App(server, await register(server))
    grant = {"grant_type": "client_credentials"}
    for options in [
        {"data": grant | app.credentials},
        {"json": grant | app.credentials},
        {"data": grant, "auth": tuple(app.credentials.values())},
    ]:
        own = app.holder(await app.http.post("/oauth/token", **options))
        assert (await own.get("apps/verify_credentials"))["name"] == "Tusk"
    assert (await own.call("GET", "timelines/home")).status_code == 422
    for response in [
        await app.ask("client_credentials", client_secret="wrong"),
        await app.ask("client_credentials", client_id=""),
        await app.http.post("/oauth/token", data=grant, auth=("a\0", "b")),
        await app.http.post("/oauth/token", data=grant, headers={"Authorization": "Basic ???a"}),
    ]:
        assert refusal(response) == (401, "invalid_client")


async def test_the_password_grant_is_off_unless_asked_for(app, start_server):
    login = {"username": "ada@example.com", "password": PASSWORD}
    assert refusal(await app.ask("password", **login)) == (400, "unsupported_grant_type")
    scripted = App(await start_server(password_grant=True), app.credentials)
    ada = scripted.holder(await scripted.ask("password", **login))
    assert (await ada.get("accounts/verify_credentials"))["username"] == "ada"
    wrong = await scripted.ask("password", **login | {"password": "wrong password"})
    assert refusal(wrong) == (400, "invalid_grant")
    for each, is_listed in [(app, False), (scripted, True)]:
        document = await each.server.anonymous.get("/.well-known/oauth-authorization-server")
        assert ("password" in document["grant_types_supported"]) == is_listed
        assert document["code_challenge_methods_supported"] == ["S256"]
        assert document["token_endpoint"] == f"{URL}/oauth/token"


async def test_a_revoked_token_stops_at_once_in_every_process(app, start_server):
    ada, kept = await app.member(), await app.member()
    elsewhere = ada.on(await start_server())
    revoke = app.server.anonymous.call
    stranger = await revoke("POST", "/oauth/revoke", token=ada.token, **await register(app.server))
    assert stranger.status_code == 403
    await elsewhere.get("timelines/home")

    for _ in range(2):
        response = await revoke("POST", "/oauth/revoke", token=ada.token, **app.credentials)
        assert (response.status_code, response.json()) == (200, {})

    for person, status in [(ada, 401), (elsewhere, 401), (kept, 200)]:
        assert (await person.call("GET", "timelines/home")).status_code == status


async def test_no_secret_is_stored_as_it_is(app):
    token, code = (await app.member()).token, await app.code()
    db = app.server.core.db
    tables = ("apps", "tokens", "grants", "credentials", "events")
    stored = repr([await db.fetch(f"SELECT * FROM {table}") for table in tables])
    assert app.credentials["client_id"] in stored
    assert "$argon2id$" in stored
    for secret in (token, code, app.credentials["client_secret"], PASSWORD):
        assert secret not in stored


async def test_registering_an_app(server):
    usual = {"client_name": "Tusk", "redirect_uris": f"{CALLBACK}\nhttps://a.example/?x=1"}
    app = (await server.http.post("/api/v1/apps", data=usual)).json()
    assert (app["redirect_uris"], app["scopes"]) == (usual["redirect_uris"].split(), ["read"])
    for change in [
        {"client_name": " "},
        {"redirect_uris": []},
        {"redirect_uris": "/relative"},
        {"redirect_uris": "JavaScript:alert(1)"},
        {"redirect_uris": "https://a.example/#part"},
        {"website": "javascript:alert(1)"},
        {"scopes": "read everything"},
    ]:
        response = await server.anonymous.call("POST", "apps", **usual | change)
        assert response.status_code == 422, change


async def test_web_apps_on_any_origin_can_call(server):
    for method, path in [
        ("GET", "/api/v1/timelines/home"),
        ("POST", "/oauth/token"),
        ("GET", "/.well-known/oauth-authorization-server"),
        ("GET", "/api/v1/nothing"),
    ]:
        origin = {"Origin": "https://app.example"}
        headers = (await server.http.request(method, path, headers=origin)).headers
        assert headers["access-control-allow-origin"] == "*"
        assert "Link" in headers["access-control-expose-headers"]
        assert "access-control-allow-credentials" not in headers
    preflight = await server.http.options("/oauth/token")
    assert preflight.is_success
    assert "Authorization" in preflight.headers["access-control-allow-headers"]
