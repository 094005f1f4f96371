"""Whatever happens, every page of every timeline is the one that plain SQL gives.

For a longer search, set TIMELINE_EXAMPLES to a few hundred.
"""

import asyncio
import os
from functools import partial

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from chirrup.model import clock
from chirrup.model.events.base import Reset
from chirrup.timelines.streams import AUTHOR, INBOX
from tests.support import oracle
from tests.support.server import Server, ids

EXAMPLES = int(os.environ.get("TIMELINE_EXAMPLES", "6"))
NAMES = ("ada", "bob", "cy", "dee", "eve")
TAGS = ("cats", "dogs")
NEVER = 10**9
REAL_NOW = clock.now

people = st.integers(0, len(NAMES) - 1)
processes = st.integers(0, 1)
limits = st.integers(1, 5)
ages = st.integers(0, 2) | st.integers(0, 30)  # of a post: how many are newer
drafts = st.fixed_dictionaries(
    {
        "status": st.lists(
            st.sampled_from([f"#{tag}" for tag in TAGS] * 3 + [f"@{name}" for name in NAMES]),
            max_size=2,
        ).map(lambda words: " ".join(["hello", *words])),
        "visibility": st.sampled_from(["public"] * 4 + ["unlisted", "private", "direct"]),
        "language": st.sampled_from(["en", "fr", None]),
    }
)
follow_options = st.sampled_from(
    [{"reblogs": True}, {}, {"reblogs": False}, {"languages": ["fr"]}, {"languages": []}]
)
relation_changes = st.sampled_from(
    [(verb, {}) for verb in ("mute", "unfollow", "block", "unmute", "unblock")]
    + [("mute", {"duration": 20 * 3600})]
)
list_options = st.fixed_dictionaries(
    {"replies_policy": st.sampled_from(["list", "followed", "none"]), "exclusive": st.booleans()}
)


class Network(RuleBasedStateMachine):
    """Five people, on two processes that share a store."""

    def __init__(self, new_store, monkeypatch, thresholds):
        super().__init__()
        self.new_store, self.thresholds = new_store, thresholds
        self.time_skipped = 0
        monkeypatch.setattr(clock, "now", lambda: REAL_NOW() + self.time_skipped)
        self.loop = asyncio.Runner()
        self.run = self.loop.run
        self.servers = []
        self.posts = []  # with boosts and deleted ones: the author's number, and the status

    @initialize(window_size=st.integers(1, 4), strangers=st.sets(st.tuples(people, people)))
    def begin(self, window_size, strangers):
        options = self.new_store() | {"window_size": window_size}
        for _ in range(2):
            server = Server(**options, celebrity_threshold=self.thresholds[0])
            self.servers.append(self.run(server.start()))
        self.people = self.run(self.servers[0].people(" ".join(NAMES)))
        self.lists = ids([self.run(person.do("lists", title="Close")) for person in self.people])
        # Later names have more followers, so that a threshold divides them.
        for who, person in enumerate(self.people):
            for whom in range(who + 1, len(NAMES)):
                if (who, whom) not in strangers:
                    self.run(person.follow(self.people[whom]))

    def teardown(self):
        for server in self.servers:
            self.run(server.stop())
        self.loop.close()

    def person(self, who, process):
        return self.people[who].on(self.servers[process])

    def attempt(self, who, process, method, path, **params):
        """A block or a deletion may stand in the way."""
        response = self.run(self.person(who, process).call(method, path, **params))
        assert response.status_code in (200, 403, 404), response.text
        return response.json() if response.status_code == 200 else None

    def publish(self, who, process, path, **params):
        if status := self.attempt(who, process, "POST", path, **params):
            self.posts.append((who, status))

    def aged(self, age):
        return self.posts[-1 - age % len(self.posts)] if self.posts else (0, {"id": "1"})

    @rule(
        process=processes,
        posts=st.lists(st.tuples(people, drafts, st.none() | ages), min_size=1, max_size=6),
    )
    def post_or_reply(self, process, posts):
        for who, draft, age in posts:
            parent_id = None if age is None else self.aged(age)[1]["id"]
            self.publish(who, process, "statuses", in_reply_to_id=parent_id, **draft)

    @rule(
        boosters=st.lists(people, min_size=1, max_size=3),
        process=processes,
        age=ages,
        visibility=st.sampled_from(["public", "unlisted", "private"]),
        hours_apart=st.sampled_from([0, 13, 25]),
    )
    def boost(self, boosters, process, age, visibility, hours_apart):
        path = f"statuses/{self.aged(age)[1]['id']}/reblog"
        for who in boosters:
            self.time_skipped += hours_apart * clock.HOUR
            self.publish(who, process, path, visibility=visibility)
        for who in range(len(NAMES)):
            self.run(check_first_page(self.person(who, process), "timelines/home", oracle.home))

    @rule(process=processes, age=ages)
    def delete_or_unboost(self, process, age):
        who, status = self.aged(age)
        if original := status.get("reblog"):
            self.attempt(who, process, "POST", f"statuses/{original['id']}/unreblog")
        else:
            self.attempt(who, process, "DELETE", f"statuses/{status['id']}")

    def choose(self, who, process, method, path, **params):
        """Changes what someone reads, while the other process has their timelines cached."""
        reader = self.person(who, 1 - process)
        self.run(reader.home())
        self.attempt(who, process, method, path, **params)
        self.run(check_first_page(reader, "timelines/home", oracle.home))
        self.run(check_first_page(reader, *self.list_timeline(who)))

    def list_timeline(self, who):
        id = self.lists[who]
        return f"timelines/list/{id}", partial(oracle.of_list, list_id=id)

    @rule(who=people, whom=st.sets(people, min_size=1), process=processes, options=follow_options)
    def follow(self, who, whom, process, options):
        for other in sorted(whom):
            self.choose(who, process, "POST", f"accounts/{self.people[other].id}/follow", **options)

    @rule(who=people, whom=people, process=processes, change=relation_changes)
    def relate(self, who, whom, process, change):
        verb, options = change
        self.choose(who, process, "POST", f"accounts/{self.people[whom].id}/{verb}", **options)

    @rule(who=people, process=processes, tag=st.sampled_from(TAGS), undo=st.booleans())
    def follow_tag(self, who, process, tag, undo):
        self.choose(who, process, "POST", f"tags/{tag}/{'unfollow' if undo else 'follow'}")

    @rule(who=people, process=processes, left_out=st.sets(people), options=list_options)
    def edit_list(self, who, process, left_out, options):
        path = f"lists/{self.lists[who]}"
        following = ids(self.run(self.people[who].get(f"accounts/{self.people[who].id}/following")))
        kept = [
            person.id
            for number, person in enumerate(self.people)
            if number not in left_out and (number == who or person.id in following)
        ]
        removed = [person.id for person in self.people if person.id not in kept]
        self.attempt(who, process, "PUT", path, **options)
        self.attempt(who, process, "DELETE", f"{path}/accounts", account_ids=removed)
        self.choose(who, process, "POST", f"{path}/accounts", account_ids=kept)

    @rule(process=processes, data=st.data())
    def change_threshold(self, process, data):
        server = self.servers[process]
        threshold = data.draw(st.sampled_from(self.thresholds))
        server.core.celebrity_threshold = server.settings["celebrity_threshold"] = threshold

    @rule(
        process=processes,
        who=people,
        what=st.sampled_from(["window", "inbox", "caches", "reset", "process"]),
    )
    def lose(self, process, who, what):
        server = self.servers[process]
        core = server.core

        async def reset(tx):
            tx.emit(Reset())

        if what == "process":
            self.run(server.restart())
        elif what == "reset":
            self.run(core.write(0, reset))
        elif what == "caches":
            self.run(core.caches.clear())
        else:
            stream = AUTHOR if what == "window" else INBOX
            self.run(core.caches.expire([(stream.windows.name, int(self.people[who].id))]))

    @rule(who=people, process=processes, limit=limits, cut=ages)
    def read_home_and_list(self, who, process, limit, cut):
        reader = self.person(who, process)
        self.run(check_paging(reader, "timelines/home", oracle.home, limit, self.cursor(cut)))
        self.run(check_paging(reader, *self.list_timeline(who), limit, self.cursor(cut)))

    @rule(who=people | st.none(), whom=people, process=processes, limit=limits, cut=ages)
    def read_elsewhere(self, who, whom, process, limit, cut):
        reader = self.servers[process].anonymous if who is None else self.person(who, process)
        author = self.people[whom].id
        tags = TAGS[: 1 + whom % 2]
        for path, query, params in [
            (f"accounts/{author}/statuses", partial(oracle.account, author=author), {}),
            ("timelines/public", oracle.public, {}),
            ("timelines/tag/CATS", lambda db, id: oracle.tag(db, id, *tags), {"any": list(tags)}),
        ]:
            self.run(check_paging(reader, path, query, limit, self.cursor(cut), **params))

    def cursor(self, age):
        return int(self.aged(age)[1]["id"])

    @invariant()
    def the_keenest_reader_is_up_to_date(self):
        self.run(check_first_page(self.person(0, 0), "timelines/home", oracle.home, limit=3))


async def check_first_page(reader, path, query, limit=40):
    await reader.server.settle()
    expected = await query(reader.server.core.db, reader.id)
    assert ids(await reader.get(path, limit=limit)) == expected[:limit]


async def check_paging(reader, path, query, limit, cursor, **params):
    await reader.server.settle()
    expected = await query(reader.server.core.db, reader.id or 0)

    async def page(**bounds):
        return ids(await reader.get(path, limit=limit, **params, **bounds))

    assert ids(await reader.scroll(path, limit=limit, **params)) == expected

    climbed = []
    while newer := await page(min_id=climbed[0] if climbed else 0):
        assert len(newer) == min(limit, len(expected) - len(climbed))
        climbed = newer + climbed
    assert climbed == expected

    above = [id for id in expected if int(id) > cursor]
    assert await page(since_id=cursor) == above[:limit]
    assert await page(max_id=cursor) == [id for id in expected if int(id) < cursor][:limit]
    if above:
        assert await page(min_id=cursor, max_id=above[0]) == above[1:][-limit:]
        assert await page(since_id=cursor, max_id=above[0]) == above[1:][:limit]


@pytest.mark.parametrize(
    "thresholds",
    [[NEVER], [0], [2], [3, 0, 1, NEVER]],
    ids=["push", "pull", "hybrid", "changing"],
)
def test_timelines_match_plain_sql(new_store, monkeypatch, thresholds):
    run_state_machine_as_test(
        seed(sum(thresholds))(lambda: Network(new_store, monkeypatch, thresholds)),
        settings=settings(max_examples=EXAMPLES, stateful_step_count=60),
    )
