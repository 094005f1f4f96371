"""From sending a post until it is in the timelines of 500 followers, and in their inboxes."""

import asyncio
import time

import httpx
import numpy as np

from bench.report import print_row
from chirrup.actions.security.oauth import issue_token
from chirrup.model.events.posts import Posted
from chirrup.model.oauth import MEMBER_SCOPES
from chirrup.model.posts import Visibility
from chirrup.model.relations import Tie
from chirrup.timelines.streams import INBOX

_FOLLOWERS = 500
_POSTS = 300


async def latency(rig, seed):
    async with rig.deployed() as (core, _, _):
        [(author, followers)] = await core.db.fetch(
            f"""SELECT target_id, array_agg(account_id) FROM relations WHERE kind = {Tie.FOLLOW}
            GROUP BY target_id HAVING COUNT(*) >= $1 ORDER BY COUNT(*) LIMIT 1""",
            _FOLLOWERS,
        )
        await core.load(INBOX.windows, followers)
        logins = [await _login(core, id) for id in (author, followers[0])]
        with rig.serving() as target:
            async with httpx.AsyncClient(base_url=f"{target.url}/api/v1/") as http:
                times = [await _post(core, http, author, *logins) for _ in range(_POSTS + 20)]
        await core.freshness.before_read()
        inboxes = await core.load(INBOX.windows, followers)
        assert all(len(inbox.ids) >= min(_POSTS, 800) for inbox in inboxes.values())
    print(f"\n### From sending a post, with {len(followers)} followers\n")
    print_row(["Until", "p50 ms", "p99 ms"])
    print_row(["---", "--:", "--:"])
    names = "Acknowledged, and so in every timeline", "In every inbox"
    for name, seconds in zip(names, np.array(times[20:]).T, strict=True):
        print_row([name, *(f"{ms:.1f}" for ms in np.percentile(seconds, [50, 99]) * 1000)])


async def _login(core, account_id):
    token, _ = await issue_token(core, account_id, None, tuple(MEMBER_SCOPES))
    return {"Authorization": f"Bearer {token}"}


async def _post(core, http, author, as_author, as_follower):
    sent = time.perf_counter()
    response = await http.post("statuses", json={"status": "How soon?"}, headers=as_author)
    acknowledged = time.perf_counter()
    id = response.raise_for_status().json()["id"]
    waiting = [Posted(int(id), author, Visibility.PUBLIC, pulled=False)]
    await core.freshness.before_read()
    while await core.activity.undelivered(waiting):
        await asyncio.sleep(0.001)
        await core.freshness.before_read()
    delivered = time.perf_counter()
    home = await http.get("timelines/home?limit=1", headers=as_follower)
    assert home.json()[0]["id"] == id
    return acknowledged - sent, delivered - sent
