from chirrup.model import clock


async def send(person, key, **params):
    return await person.request("POST", "statuses", {"Idempotency-Key": key}, json=params)


async def test_a_retried_reply_is_found_though_its_parent_has_gone(server, advance_clock):
    ada, bob = await server.people("ada bob")
    parent = await ada.post()
    reply = {"status": "me too", "in_reply_to_id": parent["id"]}
    first = await send(bob, "one", **reply)
    await ada.delete(parent)

    assert (await send(bob, "one", **reply)).json()["id"] == first.json()["id"]
    assert (await send(bob, "two", **reply)).status_code == 404
    assert (await send(ada, "one", **reply)).status_code == 404
    advance_clock(clock.HOUR + clock.SECOND)
    assert (await send(bob, "one", **reply)).status_code == 404


async def test_a_retried_schedule_is_found_though_its_time_is_now_too_near(server, advance_clock):
    ada = await server.person("ada")
    later = {"status": "soon", "scheduled_at": clock.iso(clock.now() + 6 * clock.MINUTE)}
    first = await send(ada, "one", **later)
    advance_clock(2 * clock.MINUTE)

    assert (await send(ada, "one", **later)).json()["id"] == first.json()["id"]
    assert (await send(ada, "two", **later)).status_code == 422
