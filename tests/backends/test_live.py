"""What every implementation of `Live` promises."""

from chirrup.model.events.posts import Deleted, Posted
from tests.support.waiting import until


async def test_every_process_hears_live_events_in_order(start_server):
    here, there = await start_server(), await start_server()
    alice = await here.person("alice")
    heard = {here: [], there: []}
    for server, events in heard.items():
        await server.core.live.listen(events.extend)
    post = await alice.post()
    await alice.delete(post)
    await here.settle()
    await there.core.freshness.before_read()

    await until(lambda: all(len(events) >= 2 for events in heard.values()), "both have heard")
    for events in heard.values():
        assert [(type(event), str(event.post_id)) for event in events] == [
            (Posted, post["id"]),
            (Deleted, post["id"]),
        ]
