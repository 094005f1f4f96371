from chirrup.actions.accounts import set_password
from chirrup.actions.passwords import account_with_password


async def test_a_new_password_logs_out_whoever_had_the_old_one(server):
    ada, bob = await server.person("ada", password="the old one"), await server.person("bob")
    await ada.get("timelines/home")

    await set_password(server.core, int(ada.id), "the new one")

    assert (await ada.call("GET", "timelines/home")).status_code == 401
    assert await bob.get("timelines/home") == []
    assert await account_with_password(server.core, "ada", "the old one") is None
    assert await account_with_password(server.core, "ada", "the new one") == int(ada.id)
