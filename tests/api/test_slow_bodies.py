import asyncio

from chirrup.actions.security.credentials import set_password


async def post_slowly(person, meanwhile, body):
    async def chunks():
        yield body[:4]
        await meanwhile()
        await asyncio.sleep(0.03)
        yield body[4:]

    return await person.request("POST", "statuses", content=chunks())


async def test_a_block_holds_for_a_request_whose_body_was_still_arriving(server):
    ada, bob = await server.people("ada bob")
    body = f"status=hi&in_reply_to_id={(await ada.post())['id']}".encode()

    assert (await post_slowly(bob, lambda: ada.act("mute", bob), body)).status_code == 200
    assert (await post_slowly(bob, lambda: ada.act("block", bob), body)).status_code == 404


async def test_so_does_the_end_of_its_token(server):
    ada = await server.person("ada")

    def lock_out():
        return set_password(server.core, int(ada.id), "a new password")

    assert (await post_slowly(ada, lock_out, b"status=hi")).status_code == 401
