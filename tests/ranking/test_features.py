import random

import numpy as np
import pytest

from chirrup.actions.deletion import delete_account
from chirrup.derived.checks import caches
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at
from chirrup.ranking.features import Candidates
from chirrup.ranking.ranker import ranker_of
from chirrup.ranking.rows import Facts
from chirrup.ranking.training.history import read_history, with_follows
from chirrup.ranking.training.replay import LIKE, Engagement, History, visits
from chirrup.reads.viewers import VIEWERS
from tests.support.checks import differences, rebuild
from tests.support.ranking import TOP, WEIGHTS, ranked, signal


async def live_a_little(server, advance_clock):
    people = await server.people("ada bob cat dan")
    for person in people:
        await person.follow(*(other for other in people[:3] if other is not person))
    dice = random.Random(4)
    posts = [await people[1].post()]
    for _ in range(40):
        person, post = dice.choice(people), dice.choice(posts[-6:])
        advance_clock(20 * clock.MINUTE)
        match dice.choice("pplllbr"):
            case "p":
                text = dice.choice(["plain", "#cats", "https://example.com"])
                posts.append(await person.post(text, language=dice.choice(["en", "de"])))
            case "l":
                await person.act("favourite", post)
            case "b":
                await person.act("reblog", post, visibility=dice.choice(["public", "private"]))
            case "r":
                await person.reply(post, visibility=dice.choice(["public", "private", "direct"]))
    await server.settle()
    return people, posts


async def test_training_sees_the_features_that_serving_saw(server, advance_clock):
    (ada, bob, cat, dan), _ = await live_a_little(server, advance_clock)
    await cat.act("reblog", await dan.post("from further away"))
    fresh = await bob.post("#cats")
    await dan.act("favourite", fresh)
    await server.settle()
    viewer = await server.core.load_one(VIEWERS, int(ada.id))
    served = (await ranker_of(server.core).rank(viewer, "for_you")).posts
    await ada.act("favourite", fresh)
    await dan.act("reblog", fresh)  # the future

    history = await read_history(server.core.db, days=30)
    stops = [len(history.engagements) - 2]
    [visit] = visits(await with_follows(server.core.db, history, stops), stops)
    _, then, now = np.intersect1d(visit.posts.rows["id"], served.rows["id"], return_indices=True)
    assert len(then) > 3
    learned = Candidates(visit.posts.rows, visit.posts.taste, served.now).features[:, then]
    assert learned == pytest.approx(served.features[:, now])
    assert learned.any(axis=1).all(), "every feature is put to the test"


def test_no_feature_looks_into_the_future():
    dice = random.Random(1)
    minute = first_id_at(clock.MINUTE)
    posts = [Facts(n * minute, dice.randrange(1, 6), n * minute, content=1) for n in range(1, 60)]
    engagements = [
        Engagement(post.id + n * minute + user, user, post.id, LIKE)
        for post in posts
        for n, user in enumerate(dice.sample(range(6, 20), 4))
    ]
    engagements.sort()
    mutual_since = {user: {1: 30 * minute, 2: MAX_ID} for user in range(6, 20)}
    whole = History(posts, engagements, None, mutual_since)
    seen = list(visits(whole, range(0, len(engagements), 7)))
    assert len(seen) > 30
    for visit in seen:
        stop = visit.engagement
        past = engagements[: engagements.index(stop)]
        written = [post for post in posts if post.id < stop.id]
        mutuals = {stop.account_id: {1: 0}} if stop.id > 30 * minute else {}
        # Nor may the features tell which post is about to be chosen.
        other = stop._replace(post_id=visit.posts.rows["id"].item(visit.chosen - 1))
        [blind] = visits(History(written, [*past, other], None, mutuals), [len(past)])
        assert np.array_equal(blind.posts.features, visit.posts.features)


async def test_the_store_follows_every_change(server, advance_clock):
    (ada, bob, cat, dan), _ = await live_a_little(server, advance_clock)
    post = await bob.post("first")
    made = {}

    async def reply():
        made["reply"] = await dan.reply(post)

    for change in (
        lambda: cat.act("favourite", post),
        lambda: cat.act("reblog", post),
        reply,
        lambda: dan.act("favourite", post),
        lambda: bob.ok("PUT", f"statuses/{post['id']}", status="now with #tags"),
        lambda: cat.act("unfavourite", post),
        lambda: dan.delete(made["reply"]),
        lambda: cat.act("unreblog", post),
        lambda: bob.act("unfollow", ada),
        lambda: bob.delete(post),
        lambda: delete_account(server.core, int(dan.id)),
    ):
        await change()
        await server.run_jobs()
        assert await differences(server) == []  # which also fills the caches for the next change


async def test_verify_finds_stale_features_and_rebuild_mends_them(server, monkeypatch):
    monkeypatch.setattr(caches, "PATIENCE_SECONDS", ())
    ada, bob = await server.people("ada bob")
    await ada.follow(bob)
    post = await bob.post()
    await ranked(ada, TOP)
    await ada.act("favourite", post)  # and no consumer runs
    assert await differences(server) == [
        f"author_rows {bob.id} is cached with another value",
        f"what reader {ada.id} did to post {post['id']} is cached wrongly",
    ]
    await rebuild(server)
    assert await differences(server) == []
    assert await signal(ada, post, "likes", feed="top") == 1


async def test_a_deleted_account_leaves_no_choices_or_scrolls(server):
    ada, bob = await server.people("ada bob")
    for reader, other in ((ada, bob), (bob, ada)):
        await reader.follow(other)
        await reader.ok("PUT", WEIGHTS, recency=1)
        await reader.ok("PUT", f"chirrup/feeds/accounts/{other.id}", show="more")
        await ranked(reader)
    await server.restart()
    await delete_account(server.core, int(ada.id))
    await server.run_jobs()
    for table in ("feed_weights", "feed_nudges", "scrolls"):
        assert await server.core.db.column(f"SELECT account_id FROM {table}") == [int(bob.id)]
    assert (await bob.get(WEIGHTS))["more"] == []


def test_rankings_are_compared_on_what_home_would_show():
    ada, bob, cat, far = range(1, 5)
    posts = [Facts(id, bob, id, answered) for id, answered in enumerate((0, ada, cat, far), 10)]
    [visit] = visits(History(posts, [Engagement(20, ada, 10, LIKE)], {ada: [bob, cat]}), [0])
    assert visit.posts.rows["answers"].tolist() == [0, ada, cat]
