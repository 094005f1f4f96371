from tests.support.process import Process
from tests.support.server import ids


async def test_post_follow_like_and_read_home(server):
    ada, bob, eve = await server.people("ada bob eve")
    await ada.follow(bob)
    own = await ada.post("mine")
    followed = await bob.post("Hello @ada, see https://example.com/a #News")
    stranger = await eve.post("unseen")
    boost = await bob.act("reblog", stranger)

    liked = await ada.act("favourite", followed)

    assert (liked["favourited"], liked["favourites_count"]) == (True, 1)
    home = await ada.home()
    assert ids(home) == ids([boost, followed, own])
    assert home[0]["reblog"]["account"]["username"] == "eve"
    assert home[1]["favourited"]
    assert [mention["id"] for mention in home[1]["mentions"]] == [ada.id]


def test_a_new_server_tells_its_owner_how_to_begin(new_store):
    with Process(new_store()) as server:
        assert "chirrup account create NAME --admin" in server.output()
        ada = server.client(server.token("ada", "--admin"))
        status = ada.post("statuses", data={"status": "First!"}).json()
        assert ids(ada.get("timelines/home").json()) == [status["id"]]
