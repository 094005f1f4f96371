import pytest

from chirrup.model.accounts import Standing
from chirrup.model.errors import Invalid
from chirrup.reads.live.hub import hub_of
from chirrup.reads.live.stream import Ending
from chirrup.reads.oauth import authenticate
from tests.support.server import ids
from tests.support.standing import restore, suspend
from tests.support.waiting import until


async def test_a_suspension_holds_at_once_on_every_process_and_can_be_undone(start_server):
    one, other = await start_server(), await start_server()
    ann, bob = await one.people("ann bob")
    await bob.follow(ann)
    status = await ann.post()
    reader, culprit = bob.on(other), ann.on(other)
    assert ids(await reader.home()) == ids(await culprit.home()) == [status["id"]]

    await suspend(ann)
    assert (await culprit.call("POST", "statuses", status="more")).status_code == 403
    assert (await reader.call("GET", f"accounts/{ann.id}")).status_code == 404
    assert await reader.get("timelines/home") == []

    await restore(ann)
    assert ids(await reader.get("timelines/home")) == ids(await culprit.home()) == [status["id"]]


async def test_a_suspension_closes_the_accounts_streams(server):
    ann, bob = await server.people("ann bob")
    hub = hub_of(server.core)
    own, others = [(await authenticate(server.core, each.token))[0] for each in (ann, bob)]
    async with hub.opened(own) as closed, hub.opened(others) as bystander:
        await suspend(ann)
        await server.settle()
        await until(lambda: closed.ending, "the stream ends")
        assert (closed.ending, bystander.ending) == (Ending.REVOKED, None)


async def test_restoring_is_no_way_round_approval(server):
    with pytest.raises(Invalid, match="waiting for approval"):
        await restore(await server.person("new", standing=Standing.PENDING))
