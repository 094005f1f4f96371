import logging
import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from chirrup.actions.security.logins import check_login
from chirrup.backends.smtp import send_mail
from chirrup.derived.mail import MOST_ATTEMPTS
from chirrup.derived.security import drop_lapsed
from chirrup.model import clock
from chirrup.model.errors import Invalid, Unavailable
from chirrup.model.mail import parse_relay
from chirrup.model.settings import Settings
from tests.support.login import PASSWORD, sign_up
from tests.support.mail import Mailbox, link_in

ADA = "ada@example.com"
ME = "accounts/verify_credentials"
NEW = "a brand new one"

pytestmark = pytest.mark.usefixtures("cheap_hashes")


@pytest.fixture
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture
async def server(start_server, mailbox):
    return await start_server(smtp_url=mailbox.url, rate_limit_scale=1)


@pytest.fixture
async def ada(server):
    return await server.person("ada", email=ADA, password=PASSWORD)


async def ask_reset(server, email=ADA):
    return await server.anonymous.call("POST", "chirrup/password_resets", email=email)


async def reset(server, key, password=NEW):
    path = "chirrup/password_resets/finish"
    return (await server.anonymous.call("POST", path, key=key, new_password=password)).status_code


async def confirm(server, key):
    return (await server.anonymous.call("POST", "chirrup/emails/confirm", key=key)).status_code


async def test_a_new_account_opens_once_its_address_is_confirmed(server, mailbox, ada):
    _, bob = await sign_up(server, "bob", "typo@example.com")
    assert "confirmed e-mail" in (await bob.call("GET", ME)).json()["error"]
    assert (await ada.call("GET", "accounts/lookup", acct="bob")).status_code == 404
    mistyped = await mailbox.key(server, "typo@example.com")
    await bob.do("emails/confirmations", email="bob@example.com")
    key = await mailbox.key(server, "bob@example.com")

    assert await reset(server, key) == 422
    assert [await confirm(server, each) for each in (mistyped, key, key)] == [422, 200, 422]
    assert (await bob.get(ME))["id"] == (await ada.get("accounts/lookup", acct="bob"))["id"]
    for confirmed in ada, bob:
        assert (await confirmed.call("POST", "emails/confirmations")).status_code == 403


async def test_approval_comes_after_confirmation(start_server, mailbox):
    server = await start_server(smtp_url=mailbox.url, registrations="approval")
    _, bob = await sign_up(server, "bob", "bob@example.com")
    await bob.do("emails/confirmations")
    first, _ = await mailbox.collect(server)
    await confirm(server, link_in(first)[-64:])
    assert "pending approval" in (await bob.call("GET", ME)).text


async def test_a_sign_up_never_confirmed_gives_its_name_back(server, ada, advance_clock):
    await sign_up(server, "bob", "bob@example.com")
    await ada.do("chirrup/account/email", password=PASSWORD, email="new@example.com")
    advance_clock(8 * clock.DAY)
    await drop_lapsed(server.core)
    assert (await sign_up(server, "bob", "bob@example.com"))[0].status_code == 200
    await ada.get(ME)


async def test_no_answer_tells_whether_an_address_has_an_account(server, mailbox, ada):
    async def answers(name, email):
        response, person = await sign_up(server, name, email)
        later = [await person.call("GET", ME), await ask_reset(server, email)]
        return response.status_code, [(each.status_code, each.text) for each in later]

    assert await answers("one", ADA) == await answers("two", "nobody@example.com")
    assert [(each["to"], each["subject"]) for each in await mailbox.collect(server)] == [
        (ADA, "You already have an account"),
        (ADA, "Reset your password"),
        ("nobody@example.com", "Confirm your e-mail address"),
    ]


async def test_a_reset_works_once_and_ends_every_login(server, mailbox, ada):
    for _ in range(2):
        await ask_reset(server, "Ada@Example.com")
    key, spare = [link_in(each)[-64:] for each in await mailbox.collect(server)]
    assert await reset(server, key, "short") == 422
    assert [await reset(server, each) for each in (key, key, spare)] == [200, 422, 422]
    assert (await ada.call("GET", ME)).status_code == 401
    assert (await check_login(server.core, ADA, NEW, "here")).account_id == int(ada.id)
    [notice] = await mailbox.collect(server)
    assert notice["subject"] == "Your password was changed"
    assert notice["from"] == "Chirrup <notifications@chirrup.test>"


async def test_a_reset_lapses_in_an_hour(server, mailbox, ada, advance_clock):
    await ask_reset(server)
    key = await mailbox.key(server, ADA)
    advance_clock(clock.HOUR + 1)
    assert await reset(server, key) == 422


async def test_nobody_can_flood_an_address(server, ada):
    for email in ADA, "nobody@example.com":
        assert [(await ask_reset(server, email)).status_code for _ in range(5)] == [200] * 5
        assert (await ask_reset(server, email)).status_code == 429
        await server.restart(trusted_proxies="127.0.0.1")
        server.http.headers["x-forwarded-for"] = "192.0.2.1"


async def test_the_old_address_holds_until_the_new_one_is_confirmed(server, mailbox, ada):
    await ada.do("chirrup/account/email", password=PASSWORD, email="new@example.com")
    await ask_reset(server)
    asked, warning, old_reset = await mailbox.collect(server)
    assert (asked["to"], warning["to"]) == ("new@example.com", ADA)
    assert await confirm(server, link_in(asked)[-64:]) == 200
    assert await reset(server, link_in(old_reset)[-64:]) == 422
    assert await check_login(server.core, "new@example.com", PASSWORD, "here")


async def test_a_reset_cancels_a_thiefs_change_of_address(server, mailbox, ada):
    await ada.do("chirrup/account/email", password=PASSWORD, email="thief@example.com")
    stolen = await mailbox.key(server, "thief@example.com")
    await ask_reset(server)
    await reset(server, await mailbox.key(server, ADA))
    assert await confirm(server, stolen) == 422


async def test_mail_is_tried_again_and_no_key_is_logged_or_stored(
    server, mailbox, ada, advance_clock, caplog
):
    caplog.set_level(logging.DEBUG, "chirrup")
    mailbox.refusals = ["451 Later: {}"] * 2
    await ask_reset(server)
    for minutes in 0, 0, 1, 1:
        advance_clock(minutes * clock.MINUTE)
        assert await mailbox.collect(server) == []
    advance_clock(clock.MINUTE)
    key = await mailbox.key(server, ADA)
    logged = [each.getMessage() for each in caplog.records if each.name.startswith("chirrup")]
    assert (
        logged
        == ["An e-mail will be tried again. The mail server answered 451 (SMTPDataError)"] * 2
    )
    assert key not in str(await server.core.db.fetch("SELECT * FROM passes"))
    assert await reset(server, key) == 200


async def test_mail_that_never_goes_is_given_up(server, mailbox, ada, advance_clock):
    mailbox.refusals = ["451 Later"] * (MOST_ATTEMPTS + 1)
    await ask_reset(server)
    for _ in range(MOST_ATTEMPTS + 1):
        await mailbox.collect(server)
        advance_clock(clock.DAY)
    assert len(mailbox.refusals) == 1


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
async def test_tls_is_required_and_verified(scheme, tmp_path, monkeypatch, mailbox):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"me", b"p@ss"), handled=False)

    async def send(port, login="me:p%40ss", host="127.0.0.1"):
        url = f"{scheme}://{login}@{host}:{port}?starttls=on"
        await send_mail(Settings(data=tmp_path, smtp_url=url, title="Café\nB"), ADA, "Hi", "Héllo")

    options = {"tls_context" if scheme == "smtp" else "ssl_context": context}
    with Mailbox(**options, authenticator=check, auth_require_tls=False) as secure:
        with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
            await send(secure.port)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        with pytest.raises(Unavailable, match="mismatch"):
            await send(secure.port, host="localhost")
        with pytest.raises(Unavailable):
            await send(mailbox.port)
        with pytest.raises(Unavailable, match="535"):
            await send(secure.port, "me:wrong")
        await send(secure.port)
    assert [each.get_content().strip() for each in secure.messages] == ["Héllo"]
    assert mailbox.messages == []


def test_only_a_local_relay_goes_without_tls_and_a_bad_url_is_not_quoted():
    urls = ["smtp://mail.example", "smtp://localhost:25", "smtp://mail.example?starttls=off"]
    assert [parse_relay(url).starts_tls for url in urls] == [True, False, False]
    for url in "smtp://me:hun/ter2@mail.example", "mail.example:hunter2", "smtp://me:hunter2@":
        with pytest.raises(Invalid) as refusal:
            parse_relay(url)
        assert "ter2" not in str(refusal.value)
