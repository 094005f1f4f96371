"""Members, checks and moderators act in any order, and nothing is stranded or miscounted."""

import random

import pytest

from chirrup.model.moderation.cases import Outcome
from chirrup.model.posts import Visibility
from chirrup.store import posts
from chirrup.store.moderation import cases
from tests.support.checks import differences
from tests.support.content_rules import add
from tests.support.staff import QUEUE, admin, check, decide, post_held, report

DECISIONS = ("keep", "label", "cover", "remove", "warn", "limit", "suspend")
TEXTS = ("@bob fine #tag", "@bob scam #tag", "rumour", "other")


@pytest.mark.parametrize("seed", range(2))
async def test_a_withheld_post_always_has_a_case_that_can_end_it(server, seed):
    pick = random.Random(seed).choice
    root, (ada, bob) = await admin(server), await server.people("ada bob")
    await bob.follow(ada)
    await add(root, "scam", "hold")
    await add(root, "rumour", "label", notice="Disputed")
    parent = await bob.post()
    statuses = [
        await ada.reply(parent, pick(TEXTS), visibility=visibility)
        for visibility in ("public", "public", "direct")
    ]
    for _ in range(100):
        id = pick(statuses)["id"]
        case = await cases.of_post(server.core.db, int(id))
        filed, strike = [
            pick([each["id"] for each in await root.get(path, **asked)] or [1])
            for path, asked in (
                ("admin/reports", {"resolved": pick((True, False))}),
                (f"chirrup/admin/accounts/{ada.id}/strikes", {}),
            )
        ]
        decision = {"decision": pick(DECISIONS), "text": "Why"}
        person, method, path, params = pick(
            [
                (ada, "PUT", f"statuses/{id}", {"status": pick(TEXTS)}),
                (ada, "POST", f"statuses/{id}/pin", {}),
                (ada, "POST", f"chirrup/strikes/{strike}/appeal", {"text": "Please"}),
                (bob, "POST", f"statuses/{id}/{pick(('reblog', 'unreblog', 'favourite'))}", {}),
                (bob, "POST", "reports", {"account_id": ada.id, "status_ids": [id]}),
                (root, "POST", f"chirrup/admin/statuses/{id}/decide", decision),
                (root, "POST", f"{QUEUE}/{case.id if case else 1}/undo", {}),
                (root, "POST", f"chirrup/admin/strikes/{strike}/undo", {}),
                (root, "POST", f"admin/reports/{filed}/{pick(('resolve', 'reopen'))}", {}),
                (
                    root,
                    "POST",
                    f"admin/accounts/{ada.id}/action",
                    {"type": pick(("silence", "suspend"))},
                ),
                (root, "POST", f"admin/accounts/{ada.id}/unsuspend", {}),
                (root, "POST", f"admin/accounts/{ada.id}/unsuspend", {}),
                (None, "remove_post", None, ["No"]),
                (None, "flag_post", None, []),
            ]
        )
        if person:
            assert (await person.call(method, path, **params)).status_code < 500
        else:
            await check(server, method, {"id": id}, *params)
        for post in await posts.by_ids(server.core.db, [int(each["id"]) for each in statuses]):
            case = await cases.of_post(server.core.db, post.id)
            is_removed = post.visibility == Visibility.REMOVED
            assert is_removed == bool(case and case.outcome == Outcome.REMOVED)
            assert post.visibility != Visibility.HELD or not case.is_decided
    await server.run_jobs()
    assert await differences(server) == []


async def test_undoing_a_later_decision_does_not_hold_a_released_post_again(server):
    root, (ada, bob) = await admin(server), await server.people("ada bob")
    status = await post_held(ada, "zebra")
    case = await decide(root, status, "keep")
    await root.do(f"admin/reports/{(await report(bob, ada, status))['id']}/resolve")
    await root.do(f"{QUEUE}/{case['id']}/undo")
    assert (await bob.get(f"statuses/{status['id']}"))["content"] == "<p>zebra</p>"
