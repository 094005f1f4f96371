import asyncio

import pytest

from chirrup.actions.moderation.members import approve_sign_up
from tests.support.login import APP_SCOPES, PASSWORD, register
from tests.support.server import URL, Person

ADA = {"username": "Ada", "email": "ada@example.com", "password": PASSWORD, "agreement": True}
PROFILE = "accounts/update_credentials"


async def sign_up_app(server):
    token = await server.anonymous.do(
        "/oauth/token", grant_type="client_credentials", scope=APP_SCOPES, **await register(server)
    )
    return Person(server, None, None, token["access_token"])


async def sign_up(server):
    token = await (await sign_up_app(server)).do("accounts", **ADA)
    return Person(server, None, "Ada", token["access_token"])


async def test_open_sign_up_gives_a_token_that_works_at_once(server):
    status = await (await sign_up(server)).post()
    assert (
        await server.anonymous.get("accounts/lookup", acct="@ada@chirrup.test") == status["account"]
    )


async def test_an_account_that_awaits_approval_is_unseen_and_can_do_nothing(start_server):
    server = await start_server(registrations="approval")
    ada = await sign_up(server)
    refused = await ada.call("POST", "statuses", status="hello")
    assert (refused.status_code, "pending" in refused.text) == (403, True)
    [id] = await server.core.db.column("SELECT id FROM accounts")
    for path in (f"accounts/{id}", "accounts/lookup"):
        assert (await server.anonymous.call("GET", path, acct="ada")).status_code == 404

    await approve_sign_up(server.core, 0, id)

    assert (await ada.post())["account"] == await server.anonymous.get(f"accounts/{id}")


async def test_a_closed_server_makes_no_account(start_server):
    server = await start_server(registrations="closed")
    assert (await (await sign_up_app(server)).call("POST", "accounts", **ADA)).status_code == 403
    assert await server.core.db.column("SELECT id FROM accounts") == []


async def test_a_refused_sign_up_names_the_cause_and_leaves_nothing(server):
    app = await sign_up_app(server)
    bob = await server.person("bob", email="bob@example.com")
    for change, cause in [
        ({"username": "BOB"}, "Username has already been taken"),
        ({"username": "a d a"}, "Username must be"),
        ({"username": "ada\n"}, "Username must be"),
        ({"username": "a" * 31}, "Username must be"),
        ({"email": "Bob@Example.com"}, "E-mail address has already been taken"),
        ({"email": "ada"}, "E-mail address is invalid"),
        ({"email": "ada\x1b[2J@example.com"}, "E-mail address is invalid"),
        ({"password": "short"}, "Password must be"),
        ({"agreement": False}, "agreement"),
    ]:
        response = await app.call("POST", "accounts", **ADA | change)
        assert (response.status_code, cause in response.text) == (422, True), change
    assert (await server.anonymous.call("POST", "accounts", **ADA)).status_code == 401
    assert (await bob.call("POST", "accounts", **ADA)).status_code == 403

    racing = await asyncio.gather(*(app.call("POST", "accounts", **ADA) for _ in range(2)))
    assert sorted(response.status_code for response in racing) == [200, 422]


async def test_a_new_account_has_what_strict_apps_need(server):
    account = await (await server.person("ada")).get("accounts/verify_credentials")
    assert (account["note"], account["display_name"], account["emojis"]) == ("", "", [])
    assert (account["url"], account["last_status_at"]) == (f"{URL}/@ada", None)
    for picture in ("avatar", "avatar_static", "header", "header_static"):
        assert account[picture].startswith(URL)
        assert (await server.http.get(account[picture])).headers["content-type"] == "image/png"


async def test_an_edited_profile_shows_at_once_even_on_old_posts(server):
    ada, bob = await server.people("ada bob")
    status = await ada.post()
    form = {
        "display_name": "Ada <3",
        "note": "<b>Hi</b>\r\n\r\n@bob",
        "fields_attributes[0][name]": "Site",
        "fields_attributes[0][value]": "https://example.com",
        "fields_attributes[1][name]": "",
        "fields_attributes[1][value]": "",
    }
    parts = {name: (None, value) for name, value in form.items()}
    own = (await ada.request("PATCH", PROFILE, files=parts)).json()
    await ada.ok("PATCH", PROFILE, bot=True)

    seen = (await bob.get(f"statuses/{status['id']}"))["account"]
    assert (seen["display_name"], seen["bot"], "source" in seen) == ("Ada <3", True, False)
    assert seen["note"].startswith("<p>&lt;b&gt;Hi&lt;/b&gt;</p><p>")
    assert f'href="{URL}/@bob"' in seen["note"]
    [field] = seen["fields"]
    assert field["value"].startswith('<a href="https://example.com"')
    assert own["source"]["note"] == "<b>Hi</b>\n\n@bob"
    assert (await ada.ok("PATCH", PROFILE, note=""))["note"] == ""


async def test_a_bio_and_fields_edited_at_once_both_keep_their_mentions(server):
    ada, _, _ = await server.people("ada bob cy")
    await asyncio.gather(
        ada.ok("PATCH", PROFILE, note="@bob"),
        ada.ok("PATCH", PROFILE, fields_attributes=[{"name": "Friend", "value": "@cy"}]),
    )
    account = await ada.get(f"accounts/{ada.id}")
    assert f"{URL}/@bob" in account["note"]
    assert f"{URL}/@cy" in account["fields"][0]["value"]


async def test_posting_defaults_apply_unless_a_post_says_otherwise(server):
    ada = await server.person("ada")
    defaults = {"source[privacy]": "private", "source[sensitive]": "1", "source[language]": "fr"}
    await ada.request("PATCH", PROFILE, data=defaults)
    usual = await ada.post()
    chosen = await ada.post(visibility="public", sensitive=False, language="de")
    assert [(s["visibility"], s["sensitive"], s["language"]) for s in (usual, chosen)] == [
        ("private", True, "fr"),
        ("public", False, "de"),
    ]
    assert (await ada.ok("PATCH", PROFILE, note="Hi"))["source"]["language"] == "fr"
    await ada.request("PATCH", PROFILE, data={"source[language]": ""})
    assert not (await ada.get("accounts/verify_credentials"))["source"]["language"]


@pytest.mark.parametrize(
    "change",
    [
        {"display_name": "あ" * 41},
        {"display_name": "a" + "\u0301" * 900},
        {"note": "a" * 501},
        {"fields_attributes": [{"name": "a", "value": "b"}] * 5},
        {"fields_attributes": [{"name": "a", "value": "b" * 256}]},
    ],
)
async def test_a_profile_over_a_limit_changes_nothing(server, change):
    ada = await server.person("ada")
    before = await ada.ok("PATCH", PROFILE, display_name="🇫🇷" * 40, note="あ" * 500)
    assert (await ada.call("PATCH", PROFILE, bot=True, **change)).status_code == 422
    assert await ada.get("accounts/verify_credentials") == before
