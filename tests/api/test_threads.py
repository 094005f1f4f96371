import pytest

from chirrup.reads import threads
from tests.support.server import ids


async def context(person, status):
    found = await person.get(f"statuses/{status['id']}/context")
    return ids(found["ancestors"]), ids(found["descendants"])


async def test_a_thread_reads_branch_by_branch(server):
    ada, bob = await server.people("ada bob")
    root = await ada.post()
    first, second = await bob.reply(root), await bob.reply(root)
    deep = await ada.reply(first)

    assert await context(bob, root) == ([], ids([first, deep, second]))
    assert await context(bob, deep) == (ids([root, first]), [])
    assert (await bob.get(f"statuses/{root['id']}"))["replies_count"] == 2


async def test_a_thread_holds_together_across_a_deleted_post(server):
    ada = await server.person("ada")
    a = await ada.post()
    b = await ada.reply(a)
    c = await ada.reply(b)

    await ada.delete(b)

    assert await context(ada, a) == ([], [c["id"]])
    assert await context(ada, c) == ([a["id"]], [])


async def test_a_private_reply_is_neither_shown_nor_counted(server):
    ada, bob, eve = await server.people("ada bob eve")
    root = await ada.post()
    whisper = await bob.reply(root, "@ada psst", visibility="direct")

    assert await context(ada, root) == ([], [whisper["id"]])
    assert await context(eve, root) == ([], [])
    assert (await eve.get(f"statuses/{root['id']}"))["replies_count"] == 0


async def test_a_huge_thread_is_cut_without_leaving_a_reply_adrift(server, monkeypatch):
    monkeypatch.setattr(threads, "MAX_DESCENDANTS", 3)
    ada = await server.person("ada")
    root = await ada.post()
    replies = [await ada.reply(root) for _ in range(4)]
    await ada.reply(replies[3])

    assert await context(ada, root) == ([], ids(replies[:3]))


@pytest.mark.parametrize(
    ("policy", "allowed"),
    [
        ("public", "ada fan idol named eve"),
        ("followers", "ada fan named"),
        ("following", "ada idol named"),
        ("nobody", "ada named"),
    ],
)
async def test_the_author_chooses_who_may_reply(server, policy, allowed):
    ada, fan, idol, *_ = people = await server.people("ada fan idol named eve")
    await fan.follow(ada)
    await ada.follow(idol)
    status = await ada.post("Hi @named", reply_policy=policy)

    for person in people:
        answer = await person.call("POST", "statuses", status="Hi", in_reply_to_id=status["id"])
        assert answer.status_code == (200 if person.name in allowed.split() else 403), person.name


async def test_deleted_and_hidden_replies_do_not_crowd_out_the_others(server, monkeypatch):
    monkeypatch.setattr(threads, "MAX_DESCENDANTS", 3)
    ada, bob, cy = await server.people("ada bob cy")
    root = await ada.post()
    for _ in range(3):
        await bob.delete(await bob.reply(root))
        await bob.reply(root, visibility="direct")
    replies = [await cy.reply(root) for _ in range(4)]

    context = await ada.get(f"statuses/{root['id']}/context")

    assert ids(context["descendants"]) == ids(replies[:3])
