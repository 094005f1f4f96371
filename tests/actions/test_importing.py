import asyncio
import io
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chirrup.actions.importing import load as batching
from chirrup.actions.importing.backdating import _first_free
from chirrup.actions.importing.columns import ints
from chirrup.actions.importing.files import Network
from chirrup.actions.importing.loading import announce_abandoned, load_network
from chirrup.actions.security.oauth import issue_token
from chirrup.model.accounts import Standing
from chirrup.model.errors import Invalid
from chirrup.model.oauth import MEMBER_SCOPES
from tests.support.checks import differences
from tests.support.server import Person, ids

HEADERS = {
    "follows": "follower,followee",
    "posts": "id,author,created_at,text",
    "likes": "account,post,created_at",
}


async def load(server, **files):
    with tempfile.TemporaryFile() as spool:
        network = Network(server.core.settings, spool, None)
        for kind, lines in files.items():
            content = io.BytesIO("\n".join([HEADERS[kind], *lines]).encode())
            getattr(network, f"read_{kind}")(io.BufferedReader(content), kind)
        outcome = await load_network(server.core, network, lambda rows: None)
    await server.settle()
    return +outcome.added, dict(outcome.left_out)


async def as_imported(server, name):
    id = (await server.anonymous.get("accounts/lookup", acct=name))["id"]
    token, _ = await issue_token(server.core, int(id), None, MEMBER_SCOPES)
    return Person(server, id, name, token)


async def test_a_network_reads_as_if_it_had_come_through_the_api(server):
    ada = await server.person("ada")
    assert await ada.home() == []
    assert await ada.get("timelines/tag/cafe") == []
    files = {
        "follows": ["ADA,Bo", "@bo,cy", "ada,bo", "cy,cy"],
        "posts": ["b,bo,2024-03-01,Hi @Ada @cy @nobody #Café", "a,bo,2024-01-01,Earlier"],
        "likes": ["ada,b,2024-03-02", "cy,b,2024-03-03", "ada,b,2024-03-04"],
    }
    added, left_out = await load(server, **files)

    assert added == {"accounts": 2, "follows": 2, "posts": 2, "likes": 2}
    assert left_out == {
        ("follows", "repeated in the file"): 1,
        ("follows", "of oneself"): 1,
        ("likes", "repeated in the file"): 1,
    }
    newer, older = await ada.home()
    assert older["created_at"] == "2024-01-01T00:00:00.000Z"
    assert (newer["favourited"], newer["favourites_count"]) == (True, 2)
    assert [mention["username"] for mention in newer["mentions"]] == ["ada", "cy"]
    assert ids(await ada.get("timelines/tag/cafe")) == [newer["id"]]
    bo = newer["account"]
    assert (bo["username"], bo["followers_count"], bo["statuses_count"]) == ("Bo", 1, 2)
    assert await ada.get("notifications") == []
    assert (await load(server, **files))[0] == {}
    assert await differences(server) == []


async def test_rows_that_share_a_moment_never_share_an_id(server):
    for batch in "ab":
        await load(
            server,
            follows=[f"{batch}{n},star" for n in range(90)],
            posts=[f"{batch}{n},star,2024-01-01,{batch}{n}" for n in range(90)],
            likes=[f"{batch}{n},a0,2024-01-01" for n in range(90)],
        )
    star = await as_imported(server, "star")
    posts = await star.scroll(f"accounts/{star.id}/statuses", limit=40)
    assert [post["content"] for post in reversed(posts)] == [
        f"<p>{batch}{n}</p>" for batch in "ab" for n in range(90)
    ]
    for path in f"accounts/{star.id}/followers", f"statuses/{posts[-1]['id']}/favourited_by":
        assert len(set(ids(await star.scroll(path, limit=13)))) == 180


@given(st.lists(st.integers(0, 30), min_size=1), st.sets(st.integers(0, 40)))
def test_each_moment_gets_the_first_free_slot(wanted, taken):
    given_out = []
    for slot in sorted(wanted):
        while slot in taken or slot in given_out:
            slot += 1
        given_out.append(slot)
    assert _first_free(ints(sorted(wanted)), ints(sorted(taken))).tolist() == given_out


async def test_likes_may_come_later_unless_their_post_is_in_doubt(server):
    first = ["1,ada,2024-01-01,First"]
    await load(server, posts=first)
    assert (await load(server, likes=["bo,1,2024-02-01"]))[0] == {"accounts": 1, "likes": 1}
    await load(server, posts=["1,ada,2024-01-02,From another file"])
    with pytest.raises(Invalid, match="likes, line 2: Several earlier imports"):
        await load(server, likes=["cy,1,2024-02-01"])
    await load(server, posts=first, likes=["cy,1,2024-02-01"])
    posts = await server.anonymous.get("timelines/public")
    assert [post["favourites_count"] for post in posts] == [0, 2]


async def test_a_deleted_post_is_not_brought_back(server):
    files = {"posts": ["1,ada,2024-01-01,Oops"], "likes": ["bo,1,2024-01-02"]}
    await load(server, **files)
    ada = await as_imported(server, "ada")
    await ada.delete((await ada.home())[0])
    added, left_out = await load(server, **files)
    assert (added, await ada.home()) == ({}, [])
    assert left_out["likes", "of a post that is gone"] == 1


async def test_what_members_have_chosen_stands(server):
    ada, bo, cy = await server.people("ada bo cy")
    await server.person("waiting", standing=Standing.PENDING)
    await ada.act("block", bo)
    await cy.ok("PATCH", "accounts/update_credentials", locked=True)
    added, left_out = await load(
        server,
        follows=["ada,bo", "bo,ada", "ada,cy", "waiting,ada", "cy,ada"],
        posts=["1,ada,2024-01-01,x", "2,bo,2024-01-01,y", "3,waiting,2024-01-01,z"],
        likes=["bo,1,2024-01-02", "ada,2,2024-01-02", "cy,1,2024-01-02", "cy,3,2024-01-02"],
    )
    assert added == {"follows": 1, "posts": 2, "likes": 1}
    assert left_out["follows", "across a block"] == left_out["likes", "across a block"] == 2
    assert ids(await ada.get(f"accounts/{ada.id}/followers")) == [cy.id]
    assert await differences(server) == []


async def test_among_friends_a_follow_links_both_ways(start_server):
    server = await start_server(relationships="friend")
    ada, di = await server.people("ada di")
    await di.follow(ada)  # a request, which is ada's to answer
    added, _ = await load(server, follows=["ada,bo", "bo,ada", "ada,cy", "ada,di"])
    assert added["follows"] == 4


async def test_a_bad_row_loads_nothing(start_server):
    server = await start_server(max_follows=2)
    ada, bo = await server.people("ada bo")
    await ada.follow(bo)
    good = "1,new,2024-01-01,fine"
    for files, message in [
        ({"follows": ["new,bo", "a b,bo"]}, "follows, line 3: 'a b' cannot name an account"),
        ({"follows": ["ada,new", "ada,newer"]}, "ada would follow 3 .* CHIRRUP_MAX_FOLLOWS"),
        ({"posts": [good, "2,new,2999-01-01,x"]}, "line 3: '2999-01-01' is in the future"),
        ({"posts": [good, "2,new,1969-12-31,x"]}, "line 3: '1969-12-31' is before 1970"),
        ({"posts": [good, "2,new,2024-01-01, "]}, "line 3: The text is blank"),
        ({"posts": [good, f"2,new,2024-01-01,{'x' * 501}"]}, "line 3: .*CHIRRUP_MAX_CHARACTERS"),
        ({"posts": [good, "1,new,2024-01-01,other"]}, "line 3: .* same id, on line 2"),
        ({"posts": [good], "likes": ["bo,1,2024-01-02", "bo,7,2024-01-02"]}, "line 3: No imported"),
    ]:
        with pytest.raises(Invalid, match=message):
            await load(server, **files)
    assert (await ada.call("GET", "accounts/lookup", acct="new")).status_code == 404
    assert await ada.get("timelines/public") == []


async def test_one_clear_date_settles_the_order_of_its_file(server):
    with pytest.raises(Invalid, match="day or the month first"):
        await load(server, posts=["1,ada,02/04/2024,a", "2,ada,03/04/2024,b"])
    await load(server, posts=["1,ada,02/04/2024,a", "2,ada,14/03/2024,b"])
    posts = await server.anonymous.get("timelines/public")
    assert [post["created_at"][:10] for post in posts] == ["2024-04-02", "2024-03-14"]


TOWN = {
    "follows": [f"fan{n},{star}" for n in range(4) for star in ("ada", "bo", "cy")],
    "posts": [f"{n},bo,2024-01-0{n + 1},Heron {n} #birds" for n in range(5)],
    "likes": [f"fan{n},{n},2024-02-01" for n in range(4)],
}


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batching, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(batching, "_REST_SECONDS", 0)


async def test_members_write_between_batches_and_what_they_do_stands(
    server, start_server, small_batches, monkeypatch
):
    importer = await start_server()
    ada, bo, fan0, fan3 = await server.people("ada bo fan0 fan3")
    write, batches = batching.Load.write, []

    async def write_and_wait(self, kind, batch):
        await write(self, kind, batch)
        batches.append(kind)
        await asyncio.wait_for(ada.post("Still here"), 30)
        if batches == ["accounts"]:
            await server.person("cy")
            await fan0.follow(ada)
        elif kind == "posts" and batches.count(kind) == 1:
            await bo.act("block", fan3)
        await announce_abandoned(server.core)
        assert await server.core.db.column("SELECT 1 FROM open_imports")

    monkeypatch.setattr(batching.Load, "write", write_and_wait)
    added, left_out = await load(importer, **TOWN)

    assert batches == ["accounts"] * 2 + ["follows"] * 2 + ["posts"] * 3 + ["likes"] * 2
    assert added == {"accounts": 2, "follows": 11, "posts": 5, "likes": 3}
    assert left_out == {
        ("accounts", "that someone made meanwhile"): 1,
        ("follows", "already here"): 1,
        ("likes", "across a block"): 1,
    }
    await server.run_jobs()
    assert await differences(server) == []


@pytest.mark.parametrize(("last_batch", "posts"), [(5, 0), (7, 2), (11, 5)])
async def test_an_import_cut_short_shows_and_can_be_run_again(
    server, small_batches, monkeypatch, last_batch, posts
):
    eve = await server.person("eve")
    assert await eve.get("timelines/tag/birds") == []
    write, batches = batching.Load.write, []

    async def write_and_crash(self, kind, batch):
        await write(self, kind, batch)
        batches.append(kind)
        if len(batches) == last_batch:
            raise SystemError

    monkeypatch.setattr(batching.Load, "write", write_and_crash)
    with pytest.raises(SystemError):
        await load(server, **TOWN)
    await server.run_jobs()
    assert len(await eve.get("timelines/tag/birds")) == posts
    assert await differences(server) == []

    await load(server, **TOWN)
    await server.run_jobs()
    birds = await eve.get("timelines/tag/birds")
    assert [post["favourites_count"] for post in birds] == [0, 1, 1, 1, 1]
    assert birds[0]["account"]["followers_count"] == 4
    assert await differences(server) == []
