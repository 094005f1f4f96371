import asyncio

import pytest

from chirrup.model import clock
from chirrup.store import counts, polls


async def ask(person, **poll):
    return await person.post("Tea?", poll={"options": ["Yes", "No"], "expires_in": 600, **poll})


def tally(poll):
    return [option["votes_count"] for option in poll["options"]]


async def test_votes_are_counted_and_shown_to_the_voter_alone(server):
    ada, bob, eve = await server.people("ada bob eve")
    status = await ask(ada)

    poll = await bob.do(f"polls/{status['poll']['id']}/votes", choices=[1])

    assert (tally(poll), poll["voted"], poll["own_votes"]) == ([0, 1], True, [1])
    assert (await bob.get(f"statuses/{status['id']}"))["poll"] == poll
    seen_by_eve = (await eve.get(f"statuses/{status['id']}"))["poll"]
    assert (tally(seen_by_eve), seen_by_eve["voted"], seen_by_eve["own_votes"]) == (
        [0, 1],
        False,
        [],
    )
    assert await counts.drift(server.core.db) == []


async def test_a_multiple_choice_poll_counts_voters_apart_from_votes(server):
    ada, bob = await server.people("ada bob")
    status = await ask(ada, multiple=True)

    poll = await bob.do(f"polls/{status['id']}/votes", choices=["0", "1", "1"])

    assert (tally(poll), poll["votes_count"], poll["voters_count"]) == ([1, 1], 2, 1)


async def test_parallel_votes_by_one_account_count_once(server):
    ada, bob = await server.people("ada bob")
    path = f"polls/{(await ask(ada))['id']}"

    answers = await asyncio.gather(
        *(bob.call("POST", f"{path}/votes", choices=[0]) for _ in "12345")
    )

    assert sorted(answer.status_code for answer in answers) == [200, 422, 422, 422, 422]
    assert tally(await ada.get(path)) == [1, 0]


@pytest.mark.parametrize("choices", [[2], [-1], [], [0, 1], [2**62]])
async def test_a_bad_ballot_is_refused(server, choices):
    ada, bob = await server.people("ada bob")
    path = f"polls/{(await ask(ada))['id']}"

    assert (await bob.call("POST", f"{path}/votes", choices=choices)).status_code == 422
    assert tally(await ada.get(path)) == [0, 0]


async def test_hidden_totals_show_when_the_poll_ends_and_voting_stops(server, advance_clock):
    ada, bob, eve = await server.people("ada bob eve")
    path = f"polls/{(await ask(ada, hide_totals=True))['id']}"
    assert tally(await bob.do(f"{path}/votes", choices=[0])) == [None, None]

    advance_clock(11 * clock.MINUTE)

    poll = await server.anonymous.get(path)
    assert (poll["expired"], tally(poll)) == (True, [1, 0])
    late = await eve.call("POST", f"{path}/votes", choices=[0])
    assert late.json() == {"error": "The poll has already ended"}


@pytest.mark.parametrize(
    "poll",
    [
        {"options": ["Only"]},
        {"options": list("abcde")},
        {"options": ["Same", " Same"]},
        {"options": ["x" * 51, "y"]},
        {"expires_in": 10},
        {"expires_in": None},
    ],
)
async def test_a_bad_poll_is_refused(server, poll):
    ada = await server.person("ada")
    poll = {"options": ["a", "b"], "expires_in": 600} | poll

    answer = await ada.call("POST", "statuses", status="?", poll=poll)

    assert answer.status_code == 422
    assert "poll" in answer.json()["error"]


async def test_editing_an_option_resets_the_votes_but_editing_the_text_does_not(server):
    ada, bob = await server.people("ada bob")
    status = await ask(ada)
    path = f"statuses/{status['id']}"
    await bob.do(f"polls/{status['id']}/votes", choices=[0])

    kept = await ada.ok("PUT", path, status="Tea, anyone?", poll={"options": ["Yes", "No"]})
    reset = await ada.ok("PUT", path, status="Tea?", poll={"options": ["Yes", "Never"]})

    assert tally(kept["poll"]) == [1, 0]
    assert kept["poll"]["expires_at"] == status["poll"]["expires_at"]
    assert (reset["poll"]["votes_count"], reset["poll"]["voters_count"]) == (0, 0)
    assert tally(await bob.do(f"polls/{status['id']}/votes", choices=[1])) == [0, 1]
    assert await counts.drift(server.core.db) == []


@pytest.mark.cluster
async def test_a_vote_that_overlaps_an_edit_goes_with_the_old_question(server, monkeypatch):
    ada, bob = await server.people("ada bob")
    path = f"statuses/{(status := await ask(ada))['id']}"
    add_vote, has_voted, may_commit = polls.add_vote, asyncio.Event(), asyncio.Event()

    async def slow_vote(*arguments):
        added = await add_vote(*arguments)
        has_voted.set()
        await may_commit.wait()
        return added

    monkeypatch.setattr(polls, "add_vote", slow_vote)
    vote = asyncio.create_task(bob.do(f"polls/{status['id']}/votes", choices=[0]))
    await has_voted.wait()
    poll = {"options": ["Beer", "Wine"], "expires_in": 600}
    edit = asyncio.create_task(ada.ok("PUT", path, status="Or?", poll=poll))
    await asyncio.wait([edit], timeout=0.3)
    may_commit.set()
    await asyncio.gather(vote, edit)

    poll = (await bob.get(path))["poll"]
    assert (tally(poll), poll["voted"]) == ([0, 0], False)
    assert await counts.drift(server.core.db) == []
