import asyncio
from threading import BoundedSemaphore

import pytest

from chirrup.actions.security import logins, passwords
from chirrup.actions.security.credentials import set_password
from chirrup.api.routing import all_routes
from chirrup.model import clock, limits
from tests.support.login import PASSWORD, register, switch_on_totp
from tests.support.mail import totp
from tests.support.process import chirrup
from tests.support.server import Person

ACCOUNT = "chirrup/account"
NEW = "a brand new one"

pytestmark = pytest.mark.usefixtures("cheap_hashes")


@pytest.fixture
async def server(start_server):
    return await start_server(password_grant=True, rate_limit_scale=1, trusted_proxies="127.0.0.1")


@pytest.fixture
async def ada(server):
    return await server.person("ada", email="ada@example.com", password=PASSWORD)


@pytest.fixture
async def log_in(server):
    app = await register(server)

    async def log_in(name="ada", password=PASSWORD, address="192.0.2.1", **more):
        form = app | {"grant_type": "password", "username": name, "password": password} | more
        return await server.http.post(
            "/oauth/token", data=form, headers={"x-forwarded-for": address}
        )

    return log_in


def holder(server, response):
    return Person(server, None, None, response.json()["access_token"])


async def is_in(person):
    return (await person.call("GET", "accounts/verify_credentials")).status_code == 200


async def test_a_new_password_ends_every_other_login(server, ada, log_in):
    phone, bob = holder(server, await log_in()), await server.person("bob")
    assert await is_in(phone)
    await ada.do(f"{ACCOUNT}/password", password=PASSWORD, new_password=NEW)
    assert [await is_in(each) for each in (ada, phone, bob)] == [True, False, True]
    assert [(await log_in(password=each)).status_code for each in (PASSWORD, NEW)] == [400, 200]


async def test_a_login_that_races_with_a_new_password_gets_no_token(ada, log_in, monkeypatch):
    async def matches_meanwhile(*arguments):
        await set_password(ada.server.core, int(ada.id), NEW)
        return await passwords.matches(*arguments)

    monkeypatch.setattr(logins, "matches", matches_meanwhile)
    assert (await log_in()).status_code == 400


async def test_a_token_alone_changes_nothing(ada):
    changes = [r for r in all_routes() if r.method == "POST" and f"/{ACCOUNT}/" in r.path]
    changes = [r for r in changes if r.subject in ("security", "deletion")]
    assert len(changes) == 9
    guess = {"password": "a wrong guess", "new_password": NEW, "email": "thief@example.com"}
    for route in changes:
        response = await ada.call("POST", route.path.format(id=1), **guess)
        assert response.json() == {"error": "The password is wrong"}, route.name


async def test_an_app_that_guesses_is_stopped_and_the_owner_is_not(server, ada, log_in):
    app = holder(server, await log_in(scope="write"))
    path = f"{ACCOUNT}/logins/revoke_others"
    answers = [(await app.call("POST", path, password="guess")).status_code for _ in range(11)]
    assert answers == [403] * 10 + [429]
    await ada.do(path, password=PASSWORD)
    assert (await app.call("POST", path, password=PASSWORD)).status_code == 401


async def test_logins_are_listed_and_revoked_by_their_owner_only(server, ada, log_in):
    phone, bob = holder(server, await log_in()), await server.person("bob", password=PASSWORD)
    listed = await ada.get(f"{ACCOUNT}/logins")
    assert [(e["name"], e["current"]) for e in listed] == [("Tusk", False), ("Command line", True)]
    path = f"{ACCOUNT}/logins/{listed[0]['id']}/revoke"
    assert (await bob.call("POST", path, password=PASSWORD)).status_code == 404
    assert await is_in(phone)
    await ada.do(path, password=PASSWORD)
    assert [await is_in(each) for each in (ada, phone)] == [True, False]


@pytest.mark.parametrize("name", ["ada", "nobody"])
async def test_guesses_at_a_password_are_limited_even_when_they_come_at_once(ada, log_in, name):
    answers = await asyncio.gather(*(log_in(name, "guess") for _ in range(15)))
    assert sorted(each.status_code for each in answers) == [400] * 10 + [429] * 5
    assert (await log_in(name.upper())).status_code == 429
    assert (await log_in(address="198.51.100.7")).status_code == 200


async def test_one_address_cannot_try_many_accounts_and_good_logins_are_free(ada, log_in):
    assert {(await log_in()).status_code for _ in range(35)} == {200}
    answers = [(await log_in(f"name{n}", "guess")).status_code for n in range(31)]
    assert answers == [400] * 30 + [429]


async def test_many_addresses_are_slowed_and_still_cannot_lock_the_owner_out(
    ada, log_in, monkeypatch
):
    monkeypatch.setattr(limits, "LOGIN_FROM_ANYWHERE", limits.LOGIN_FROM_ANYWHERE._replace(size=5))
    answers = [await log_in("ada", "guess", f"2001:db8:0:{n}::1") for n in range(10)]
    assert [each.status_code for each in answers] == [400] * 8 + [429] * 2
    assert (await log_in()).status_code == 200


async def test_a_full_queue_for_hashing_refuses_at_once_and_costs_no_tries(
    ada, log_in, monkeypatch
):
    monkeypatch.setattr(passwords, "_PLACES", places := BoundedSemaphore(1))
    with places:
        answers = [await log_in() for _ in range(12)]
    assert {(each.status_code, each.headers["retry-after"]) for each in answers} == {(503, "2")}
    assert (await log_in()).status_code == 200


async def test_a_second_factor_counts_only_once_it_is_proven(ada, log_in):
    begun = await ada.do(f"{ACCOUNT}/totp", password=PASSWORD)
    assert (
        begun["uri"]
        == f"otpauth://totp/chirrup.test:ada?secret={begun['secret']}&issuer=chirrup.test"
    )
    wrong = totp(begun["secret"], 5)
    refusal = await ada.call("POST", f"{ACCOUNT}/totp/confirm", password=PASSWORD, code=wrong)
    assert refusal.status_code == 403
    assert (await log_in()).status_code == 200


async def test_each_code_works_once(ada, log_in, advance_clock):
    secret, recovery = await switch_on_totp(ada)
    assert "send otp" in (await log_in()).text
    assert (await ada.call("POST", f"{ACCOUNT}/totp", password=PASSWORD)).status_code == 422
    advance_clock(5 * clock.MINUTE)
    earlier, code = totp(secret, -1), totp(secret)
    assert (await log_in(password="wrong", otp=code)).status_code == 400
    for otp in f"{code[:3]} {code[3:]}", recovery[0].upper():
        answers = await asyncio.gather(log_in(otp=otp), log_in(otp=otp))
        assert sorted(each.status_code for each in answers) == [200, 400]
    for stale in earlier, totp(secret, 3), "é":
        assert (await log_in(otp=stale)).status_code == 400
    assert (await ada.get(f"{ACCOUNT}/security"))["recovery_codes_left"] == 9


async def test_the_second_factor_guards_changes_too(ada, log_in):
    _, old = await switch_on_totp(ada)
    for path in "password", "email", "totp/disable", "recovery_codes", "delete":
        fields = {"password": PASSWORD, "new_password": NEW, "email": "x@example.com"}
        assert "needs a code" in (await ada.call("POST", f"{ACCOUNT}/{path}", **fields)).text
    new = await ada.do(f"{ACCOUNT}/recovery_codes", password=PASSWORD, code=old[0])
    assert (await log_in(otp=old[1])).status_code == 400
    await ada.do(f"{ACCOUNT}/totp/disable", password=PASSWORD, code=new["recovery_codes"][0])
    assert (await log_in()).status_code == 200


async def test_guesses_at_a_code_are_limited_until_the_password_changes(server, ada, log_in):
    _, recovery = await switch_on_totp(ada)
    answers = [await log_in(otp="guess", address=f"203.0.113.{n}") for n in range(11)]
    assert [each.status_code for each in answers] == [400] * 10 + [429]
    await set_password(server.core, int(ada.id), NEW)
    assert (await log_in(password=NEW, otp=recovery[0])).status_code == 200


async def test_without_a_mail_server_an_address_changes_at_once(server, ada, log_in):
    await server.person("bob", email="bob@example.com")
    for bad in "bob@example.com", "a@example.com,b@example.com", "a@b\r\nBcc: c@d", "<a@b>":
        response = await ada.call("POST", f"{ACCOUNT}/email", password=PASSWORD, email=bad)
        assert response.status_code == 422
    await ada.do(f"{ACCOUNT}/email", password=PASSWORD, email="New@Example.com")
    assert (await log_in("new@example.com")).status_code == 200
    refusal = await ada.call("POST", "chirrup/password_resets", email="new@example.com")
    assert "Ask an admin" in refusal.text


async def test_an_admin_resets_from_the_command_line(server, ada, log_in):
    await switch_on_totp(ada)
    password = chirrup(server.settings, "account", "password", "ada").stdout.split()[-1]
    assert not await is_in(ada)
    assert (await log_in(password=password)).status_code == 400
    chirrup(server.settings, "account", "reset-second-factor", "ada")
    assert (await log_in(password=password)).status_code == 200
