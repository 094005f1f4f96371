"""A write can commit and still fail. Its repeat changes nothing, yet must hold once it succeeds."""

import pytest

from chirrup.model.errors import Unavailable
from tests.support.login import register


@pytest.fixture
def fail_once(server, monkeypatch):
    """The next write is cut short after its commit, before the caches are told."""

    async def cut_short(entry):
        monkeypatch.undo()
        raise Unavailable("The database is not answering")

    return lambda: monkeypatch.setattr(server.core.freshness, "after_write", cut_short)


@pytest.mark.parametrize("verb", ["block", "remove_from_followers"])
async def test_a_repeated_parting_holds(server, fail_once, verb):
    alice, bob = await server.people("alice bob")
    await bob.follow(alice)
    path = f"statuses/{(await alice.post(visibility='private'))['id']}"
    await bob.get(path)

    fail_once()
    assert (await alice.call("POST", f"accounts/{bob.id}/{verb}")).status_code == 503
    await alice.act(verb, bob)

    assert (await bob.call("GET", path)).status_code == 404


async def test_a_repeated_deletion_holds(server, fail_once):
    alice, bob = await server.people("alice bob")
    path = f"statuses/{(await alice.post())['id']}"
    await bob.get(path)

    fail_once()
    assert (await alice.call("DELETE", path)).status_code == 503
    assert (await alice.call("DELETE", path)).status_code in (200, 404)

    assert (await bob.call("GET", path)).status_code == 404


async def test_a_repeated_revocation_holds(server, fail_once):
    app, visitor = await register(server), server.anonymous
    token = (await visitor.do("/oauth/token", grant_type="client_credentials", **app))[
        "access_token"
    ]
    login = {"Authorization": f"Bearer {token}"}
    assert (await visitor.request("GET", "apps/verify_credentials", login)).status_code == 200

    fail_once()
    assert (await visitor.call("POST", "/oauth/revoke", token=token, **app)).status_code == 503
    await visitor.do("/oauth/revoke", token=token, **app)

    assert (await visitor.request("GET", "apps/verify_credentials", login)).status_code == 401


async def test_a_repeated_edit_holds(server, fail_once):
    alice, bob = await server.people("alice bob")
    status = await alice.post("My address is")
    path = f"statuses/{status['id']}"
    await bob.get(path)
    await bob.get("timelines/tag/oops")

    fail_once()
    assert (await alice.call("PUT", path, status="#oops")).status_code == 503
    await alice.ok("PUT", path, status="#oops")

    assert "address" not in (await bob.get(path))["content"]
    assert [each["id"] for each in await bob.get("timelines/tag/oops")] == [status["id"]]


async def test_a_quote_revoked_again_holds(server, fail_once):
    alice, bob = await server.people("alice bob")
    status = await alice.post()
    quoting = await bob.post(quoted_status_id=status["id"])
    revoke = f"statuses/{status['id']}/quotes/{quoting['id']}/revoke"

    fail_once()
    assert (await alice.call("POST", revoke)).status_code == 503
    await alice.do(revoke)

    assert (await bob.get(f"statuses/{quoting['id']}"))["quote"]["state"] == "revoked"
