from chirrup.derived import retention
from chirrup.model import clock
from chirrup.model.events.base import Entry
from chirrup.model.ids import first_id_at
from chirrup.store import log
from tests.support.login import register
from tests.support.server import Person


async def sizes(server, *tables):
    return [(await server.core.db.column(f"SELECT COUNT(*) FROM {each}"))[0] for each in tables]


async def test_only_notifications_both_old_and_many_go(server, advance_clock, monkeypatch):
    monkeypatch.setattr(retention, "NOTIFICATIONS_KEPT", 3)
    monkeypatch.setattr("chirrup.derived.expiry.ROWS", 1)
    ada, bob, cat, dan = await server.people("ada bob cat dan")

    async def ring(person, times):
        for _ in range(times):
            await dan.post(f"@{person.name}")
        await server.settle()

    for person, times in (ada, 4), (bob, 3), (cat, 2):
        await ring(person, times)
    advance_clock(retention.NOTIFICATION_SPAN + clock.HOUR)
    await ring(ada, 1)
    await ring(cat, 4)
    before = [await each.get("notifications") for each in (ada, bob, cat)]
    await server.run_jobs()
    after = [await each.get("notifications") for each in (ada, bob, cat)]
    assert after == [before[0][:3], before[1], before[2][:4]]


async def test_an_app_goes_only_if_it_never_had_a_token(server, advance_clock, monkeypatch):
    monkeypatch.setattr(retention, "APP_TOKENS_KEPT", 2)
    unused, logged_out, busy = [await register(server) for _ in range(3)]

    def ask(app):
        return server.anonymous.call("POST", "/oauth/token", grant_type="client_credentials", **app)

    token = (await ask(logged_out)).json()["access_token"]
    await server.anonymous.do("/oauth/revoke", token=token, **logged_out)
    devices = [Person(server, None, None, (await ask(busy)).json()["access_token"]) for _ in "123"]
    await devices[0].get("apps/verify_credentials")
    advance_clock(retention.UNUSED_APP_SPAN + clock.HOUR)
    young = await register(server)
    await server.run_jobs()

    checked = [await each.call("GET", "apps/verify_credentials") for each in devices]
    assert [each.status_code for each in checked] == [401, 200, 200]
    assert [(await ask(app)).status_code for app in (unused, logged_out, young)] == [401, 200, 200]


async def test_what_is_only_for_a_while_is_gone_a_month_later(server, advance_clock, caplog):
    ada, bob = await server.people("ada bob")
    body = {"status": "#news https://example.com/"}
    keyed = await ada.request("POST", "statuses", {"Idempotency-Key": "once"}, json=body)
    for verb in ("favourite", "unfavourite"):
        await bob.act(verb, keyed.json())
    await bob.act("mute", ada, duration=60)
    entry = Entry(0)
    entry.id = first_id_at(clock.now())
    await server.core.write(0, lambda tx: log.set_aside(tx, "search", entry, "It failed"))
    await server.settle()
    passing = ("idempotency_keys", "undone", "relations", "failed_events", "shared_links")
    assert all(await sizes(server, *passing))

    advance_clock(retention.FAILURE_SPAN + clock.HOUR)
    then = first_id_at(clock.now())
    await ada.post()
    for _ in range(2):
        await server.run_jobs()
    assert not any(await sizes(server, *passing))
    assert await server.core.db.column("SELECT id FROM events WHERE id < $1", then) == []
    assert "Gave up on 1 old events" in caplog.text
