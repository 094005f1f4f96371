import re

import pytest

from chirrup.actions.moderation.invitations import invite
from chirrup.actions.moderation.members import approve_sign_up
from chirrup.actions.moderation.suspension import suspend_account
from chirrup.actions.security.credentials import set_password
from chirrup.actions.site import add_rule
from chirrup.model import clock
from chirrup.model.accounts import Role
from chirrup.store.accounts import by_name
from tests.support.login import OUT_OF_BAND, PASSWORD, LoginPage, register, switch_on_totp
from tests.support.mail import Mailbox, link_in, totp
from tests.support.web import Browser, browser_of

NEW = "a brand new one"
SECURITY = "/settings/security"
BOB = {"username": "bob", "email": "bob@example.com", "password": PASSWORD, "agreement": "1"}

pytestmark = pytest.mark.usefixtures("cheap_hashes")


@pytest.fixture
async def server(start_server):
    return await start_server(rate_limit_scale=1)


@pytest.fixture
async def ada(server):
    return await server.person("ada", email="ada@example.com", password=PASSWORD)


async def log_in(browser, name="ada", password=PASSWORD, status=200, **query):
    await browser.open("/login", **query)
    return await browser.press("Log in", login=name, password=password, status=status)


async def is_in(browser):
    return (await browser.http.get(SECURITY)).url.path == SECURITY


async def test_logging_in_leads_on_but_never_to_another_site(server, ada):
    browser = Browser(server)
    refused = await log_in(browser, password="a wrong guess", status=422, next=SECURITY)
    assert "username or password is wrong" in refused
    assert "a wrong guess" not in refused.html
    assert (await browser.press("Log in", password=PASSWORD)).path == SECURITY
    await browser.post("/logout", csrf=browser.page.token)
    assert not await is_in(browser)
    assert (await log_in(browser, next="//evil.test")).response.url.host == "chirrup.test"


async def test_a_guesser_at_the_same_address_cannot_lock_a_known_browser_out(server, ada):
    own, guesser = Browser(server), Browser(server)
    await log_in(own, next=SECURITY)
    await own.post("/logout", csrf=own.page.token)
    for _ in range(10):
        await log_in(guesser, password="guess", status=422)
    refusal = await log_in(guesser, status=429)
    assert "Too many failed logins" in refusal
    assert refusal.response.headers["retry-after"]
    await log_in(own)
    assert await is_in(own)


async def test_pages_are_limited_as_the_api_is(start_server):
    browser = Browser(await start_server(rate_limit_scale=0.01))
    answers = [await browser.open("/login", None) for _ in range(10)]
    assert [each.status for each in answers] == [200] * 9 + [429]
    assert "Slow down" in answers[-1]
    assert (await browser.http.get("/api/v1/instance")).status_code == 429


async def test_sign_ups_from_one_address_are_limited(start_server):
    browser = Browser(await start_server(rate_limit_scale=0.1))
    await browser.post("/signup", status=422)
    await browser.post("/signup", status=422)
    assert "Too many sign-ups" in await browser.post("/signup", BOB, status=429)


async def test_the_password_alone_opens_no_session_with_a_second_factor(server, ada):
    secret, recovery = await switch_on_totp(ada)
    browser, thief = Browser(server), Browser(server)
    for each in browser, thief:
        assert (await log_in(each, next=SECURITY)).path == "/login/code"
        assert not await is_in(each)
    assert "code is wrong" in await browser.press("Log in", code="000", status=403)
    assert (await browser.press("Log in", code=totp(secret, 1))).path == SECURITY
    await set_password(server.core, int(ada.id), NEW)
    assert "Log in again" in await thief.press("Log in", code=recovery[0], status=422)


async def test_a_suspended_member_is_led_to_the_reason(server, ada):
    await suspend_account(server.core, int(ada.id))
    assert (await log_in(Browser(server), status=None)).path == "/settings/standing"


async def test_signing_up_with_confirmation_and_approval(start_server):
    with Mailbox() as mailbox:
        server = await start_server(smtp_url=mailbox.url, registrations="approval")
        await add_rule(server.core, "Be <b>kind</b>", "")
        browser = Browser(server)
        assert "Be <b>kind</b>" in await browser.open("/signup")
        refused = await browser.press("Ask to join", BOB, agreement="0", reason="Birds", status=422)
        assert (refused.value("reason"), refused.value("password")) == ("Birds", "")
        waiting = await browser.press("Ask to join", BOB, email="typo@example.com")
        assert "We sent a link to typo@example.com" in waiting
        await browser.press("Send it again", email=BOB["email"])
        [mail] = await mailbox.collect(server)
    await Browser(server).open(link_in(mail))  # as a mail filter does
    await browser.open(link_in(mail))
    assert "Waiting for approval" in await browser.press("Yes, confirm")
    assert (await log_in(Browser(server), "bob")).path == "/waiting"
    await approve_sign_up(server.core, 0, (await by_name(server.core.db, "bob")).id)
    assert (await browser.open("/waiting", None)).path == "/welcome"


async def test_an_invitation_opens_a_closed_server_once(start_server):
    server = await start_server(registrations="closed")
    admin = await server.person("ada", role=Role.ADMIN)
    invitation = await invite(server.core, int(admin.id), 1, None)
    browser = Browser(server)
    assert "By invitation only" in await browser.open("/signup")
    await browser.post("/signup", BOB, status=403)
    assert "@ada has invited you" in await browser.open("/signup", invite=invitation.code)
    await browser.press("Create account", BOB, username="ada", status=422)
    assert (await browser.press("Create account", BOB, status=None)).path == "/welcome"
    assert await is_in(browser)
    assert "has expired" in await Browser(server).open("/signup", invite=invitation.code)


async def test_a_forgotten_password(start_server, server, ada):
    assert "an admin has to" in await Browser(server).open("/reset")
    with Mailbox() as mailbox:
        browser = Browser(mailing := await start_server(smtp_url=mailbox.url))
        await browser.open("/reset")
        assert "If that address" in await browser.press("Send the link", email="ada@example.com")
        [mail] = await mailbox.collect(mailing)
    await browser.open(link_in(mail))
    await browser.press("Change password", password="short", status=422)
    assert (await browser.press("Change password", password=NEW)).path == "/login"
    assert "has expired" in await browser.open(link_in(mail), 422)
    await log_in(browser, password=NEW)


async def test_changing_the_password_and_the_address(ada):
    browser, other = await browser_of(ada), await browser_of(ada)
    await browser.open(f"{SECURITY}/password")
    await browser.press("Change password", password="guess", new_password=NEW, status=403)
    await browser.press("Change password", password=PASSWORD, new_password=NEW)
    assert [await is_in(each) for each in (browser, other)] == [True, False]
    await browser.open(f"{SECURITY}/email")
    assert "new@example.com" in await browser.press(
        "Change address", email="new@example.com", password=NEW
    )


async def test_switching_the_second_factor_on_and_off(ada):
    browser = await browser_of(ada)
    await browser.open(f"{SECURITY}/totp")
    secret = (await browser.press("Continue", password=PASSWORD)).value("secret")
    stolen = await browser_of(ada)
    token = (await stolen.open(SECURITY)).token
    assert secret not in (await stolen.post(f"{SECURITY}/totp_on", csrf=token, code="1")).html

    assert "code is wrong" in await browser.press("Turn on", code="1", status=403)
    shown = await browser.press("Turn on", code=totp(secret))
    old = re.findall(r"(?:\w{4}-){3}\w{4}", shown.text)
    assert len(old) == 10
    await browser.open(f"{SECURITY}/recovery")
    shown = await browser.press("Make new codes", password=PASSWORD, code=old[0])
    assert old[1] not in shown
    await browser.open(f"{SECURITY}/totp_off")
    assert "login is off" in await browser.press(
        "Turn off", password=PASSWORD, code=totp(secret, 1)
    )


async def test_ending_other_logins(server, ada):
    phone, desk = Browser(server), Browser(server)
    phone.http.headers["user-agent"] = "Mozilla/5.0 (Android 15; Mobile) Gecko/140.0 Firefox/140.0"
    await log_in(phone)
    listed = await log_in(desk, next="/settings/sessions")
    assert all(each in listed for each in ("Firefox on Android", "127.0.0.1", "Command line"))
    await desk.press("Log out")
    assert [await is_in(each) for each in (phone, desk)] == [False, True]
    await ada.get("timelines/home")
    await desk.press("Log out everywhere else")
    assert (await ada.call("GET", "timelines/home")).status_code == 401


async def authorization(server, **more):
    return {"client_id": (await register(server))["client_id"], "redirect_uri": OUT_OF_BAND} | more


async def test_a_session_authorizes_an_app_and_no_other_site_can(server, ada):
    browser, asked = await browser_of(ada), await authorization(server)
    assert "logged in as @ada" in await browser.open("/oauth/authorize", **asked)
    assert LoginPage((await browser.press("Authorize")).html).code
    for forged in {}, {"csrf": "guess"}:
        answer = await browser.http.post("/oauth/authorize", data=asked | forged)
        assert answer.status_code in (403, 422)
    assert (await browser.open("/oauth/authorize", **asked, force_login="true")).value(
        "login"
    ) == ""


async def test_authorizing_asks_for_the_second_factor(server, ada, advance_clock):
    secret, _ = await switch_on_totp(ada)
    browser = Browser(server)
    await browser.open("/oauth/authorize", **await authorization(server))
    asked = await browser.press("Authorize", login="ada", password=PASSWORD)
    assert (LoginPage(asked.html).code, PASSWORD in asked.html) == (None, False)
    await browser.press("Authorize", code="1", status=403)
    advance_clock(11 * clock.MINUTE)
    assert "Log in again" in await browser.press("Authorize", code=totp(secret), status=422)
    await browser.press("Authorize", login="ada", password=PASSWORD)
    assert LoginPage((await browser.press("Authorize", code=totp(secret))).html).code
    assert not await is_in(browser)


@pytest.mark.parametrize(
    ("uri", "shown"), [("https://evil.test\\@good.test/", "back to evil.test"), ("http:\\\\[x", "")]
)
async def test_the_page_names_the_site_that_a_browser_would_go_to(server, uri, shown):
    app = await server.anonymous.do("apps", client_name="Tusk", redirect_uris=uri)
    asked = {"client_id": app["client_id"], "redirect_uri": uri}
    assert shown in await Browser(server).open("/oauth/authorize", **asked)
