"""Reports, flags, the queue, decisions and appeals."""

from chirrup.model import clock
from chirrup.model.moderation.cases import Finding
from chirrup.store.moderation.cases import judged_posts
from tests.support.notifications import groups, told
from tests.support.server import ids
from tests.support.staff import QUEUE, admin, check, decide, moderator, post_held, report, sanction


async def queued(staff):
    return [case["status_id"] for case in await staff.get(QUEUE)]


async def test_flags_and_reports_on_one_post_make_one_case(server):
    mod, (ada, bob, cy) = await moderator(server), await server.people("ada bob cy")
    status = await ada.post("Buy now")
    for _ in range(2):
        await check(server, "flag_post", status)
        first = await report(bob, ada, status, category="spam")
    await report(bob, ada, status, comment="And again")
    await report(cy, ada, status)
    await ada.ok("PUT", f"statuses/{status['id']}", status="Harmless")

    [case] = await mod.get(QUEUE)
    assert [flag["excerpt"] for flag in case["flags"]] == ["Buy now"] * 3
    assert case["severity"] == round(1 - 0.6 * 0.7 * 0.7, 3)
    assert await told(mod, types=["admin.report"]) == [
        ("admin.report", name) for name in ("cy", "bob", "bob")
    ]
    assert (await groups(mod, types=["admin.report"]))[-1]["report"] == (
        first | {"target_account": await mod.get(f"accounts/{ada.id}")}
    )
    assert await told(ada) == []

    await mod.do(f"{QUEUE}/{case['id']}/decide", decision="keep")
    assert (await queued(mod), await mod.get("admin/reports")) == ([], [])
    assert len(await mod.get("admin/reports", resolved=True)) == 3


async def test_the_queue_is_ordered_by_severity_and_reach(server):
    mod, (ada, bob, cy) = await moderator(server), await server.people("ada bob cy")
    quiet, spreading, grave = [await ada.post(text) for text in "abc"]
    for status, severity in ((quiet, 0.35), (spreading, 0.3), (grave, 0.9)):
        await check(server, "flag_post", status, finding=Finding("toxicity", "Rude", severity))
    assert await queued(mod) == ids([grave, quiet, spreading])
    for person in (bob, cy):
        await person.act("reblog", spreading)
    await server.run_jobs()
    assert await queued(mod) == ids([grave, spreading, quiet])


async def test_what_a_moderator_cleared_is_left_alone_until_it_changes(server, advance_clock):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    status = await ada.post("Borderline")
    await check(server, "flag_post", status)
    await check(server, "flag_profile", ada)
    for case in await mod.get(QUEUE):
        await mod.do(f"{QUEUE}/{case['id']}/decide", decision="keep")
    for action, *more in (
        ("flag_post",),
        ("hold_post",),
        ("label_post", "Hm"),
        ("remove_post", ""),
    ):
        assert not await check(server, action, status, *more)
    assert not await check(server, "flag_profile", ada)
    assert not await check(server, "flag_profile", ada, for_conduct=True)
    assert [(post.text, gone) for post, gone in await judged_posts(server.core.db, 9)] == [
        ("Borderline", False)
    ]
    await report(bob, ada, status)
    assert await queued(mod) == [status["id"]]
    await ada.ok("PUT", f"statuses/{status['id']}", status="Worse")
    assert await check(server, "hold_post", status)
    advance_clock(8 * clock.DAY)
    assert await check(server, "flag_profile", ada, for_conduct=True)


async def test_a_report_ends_with_the_last_of_its_posts(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    one, two = await ada.post(), await ada.post()
    path = f"admin/reports/{(await report(bob, ada, one, two))['id']}"
    await check(server, "flag_post", two)
    await mod.do(f"{path}/resolve")
    assert await queued(mod) == [two["id"]]
    await mod.do(f"{path}/reopen")
    await decide(mod, one, "remove")
    assert not (await mod.get(path))["action_taken"]
    await decide(mod, two, "keep")
    resolved = await mod.get(path)
    assert resolved["action_taken_by_account"]["username"] == "mod"
    assert ids(resolved["statuses"]) == ids([one, two])


async def test_a_reported_post_cannot_escape_by_being_deleted(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    status = await ada.post("@bob a threat", visibility="direct")
    await ada.act("block", bob)
    await report(bob, ada, status)
    await ada.delete(status)
    await server.run_jobs()
    [case] = await mod.get(QUEUE)
    assert (case["status"], case["flags"][0]["excerpt"]) == (None, "@bob a threat")
    decided = await mod.do(f"{QUEUE}/{case['id']}/decide", decision="suspend")
    assert (decided["account"]["suspended"], decided["flags"][0]["excerpt"]) == (True, "")


async def test_bad_reports_are_refused(server):
    ada, bob = await server.people("ada bob")
    own = await bob.post()
    for status, params in (
        (422, {"account_id": bob.id}),
        (404, {"account_id": 1}),
        (404, {"account_id": ada.id, "status_ids": [own["id"]]}),
        (422, {"account_id": ada.id, "comment": "x" * 1001}),
        (422, {"account_id": ada.id, "rule_ids": [1]}),
        (422, {"account_id": ada.id, "category": "rude"}),
    ):
        assert (await bob.call("POST", "reports", **params)).status_code == status, params


async def test_a_notice_shows_in_any_app_and_survives_an_edit(server):
    mod, ada = await moderator(server), await server.person("ada")
    status = await ada.post("The moon is cheese")
    await decide(mod, status, "label", "<b>Disputed</b>: https://example.org/moon")
    edited = await ada.ok("PUT", f"statuses/{status['id']}", status="It is")
    assert edited["moderation"]["notice"].startswith("<b>Disputed")
    notice, text = edited["content"].split("</p>", 1)
    assert ("&lt;b&gt;Disputed" in notice, 'href="https://example.org/moon"' in notice) == (
        True,
    ) * 2
    assert text == "<p>It is</p>"
    await decide(mod, status, "cover")
    covered = await server.anonymous.get(f"statuses/{status['id']}")
    assert (covered["content"], covered["sensitive"]) == (text, True)


async def test_the_author_is_told_why_and_may_appeal_once(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    status = await ada.post()
    for _ in range(2):
        await check(server, "remove_post", status, "It looks like spam")
    await server.settle()
    [notification] = await ada.get("notifications")
    strike = notification["moderation_warning"]
    assert (strike["action"], strike["text"], strike["status_ids"]) == (
        "delete_statuses",
        "It looks like spam",
        [status["id"]],
    )
    assert (await groups(ada))[0]["moderation_warning"] == strike
    appeal, appeals = f"chirrup/strikes/{strike['id']}/appeal", "chirrup/admin/appeals"
    assert (await bob.call("POST", appeal, text="Mine")).status_code == 404
    await ada.do(appeal, text="It is not")
    assert (await ada.call("POST", appeal, text="Really")).status_code == 422
    assert ids(await mod.get(appeals)) == [strike["id"]]

    await mod.do(f"{appeals}/{strike['id']}/approve")
    assert await bob.get(f"statuses/{status['id']}")
    assert (await ada.get("chirrup/strikes"))[0]["appeal"]["state"] == "approved"
    assert await mod.get(appeals) == []
    assert not await check(server, "remove_post", status, "Again")


async def test_an_appeal_lifts_no_later_strike_and_comes_too_late(server, advance_clock):
    mod, ada = await moderator(server), await server.person("ada")
    await sanction(mod, ada, "silence")
    await mod.do(f"admin/accounts/{ada.id}/unsilence")
    await sanction(mod, ada, "silence")
    second, first = await ada.get("chirrup/strikes")
    await ada.do(f"chirrup/strikes/{first['id']}/appeal", text="No")
    await mod.do(f"chirrup/admin/appeals/{first['id']}/approve")
    assert (await mod.get(f"admin/accounts/{ada.id}"))["silenced"]
    advance_clock(21 * clock.DAY)
    late = await ada.call("POST", f"chirrup/strikes/{second['id']}/appeal", text="No")
    assert late.status_code == 422


async def test_undo_puts_everything_back_as_it_was(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    held, other = await post_held(ada, "zebra"), await ada.post()
    await report(bob, ada, other)
    before, page = await queued(mod), await bob.get(f"accounts/{ada.id}/statuses")
    for decision in ("keep", "label", "cover", "remove", "warn", "limit", "suspend"):
        for status in (held, other):
            case = await decide(mod, status, decision, "Because")
            assert await queued(mod) == (
                [] if decision == "suspend" else [id for id in before if id != status["id"]]
            )
            await mod.do(f"{QUEUE}/{case['id']}/undo")
            assert await queued(mod) == before
        assert await bob.get(f"accounts/{ada.id}/statuses") == page
        assert (await ada.get(f"statuses/{held['id']}"))["content"] == held["content"]
    assert len(await mod.get("admin/reports")) == 1
    assert all(strike["undone_at"] for strike in await ada.get("chirrup/strikes"))


async def test_nobody_decides_on_what_they_have_not_seen(server):
    mod, other, ada = await moderator(server), await admin(server), await server.person("ada")
    status = await ada.post()
    await check(server, "flag_post", status)
    for change in (
        ada.ok("PUT", f"statuses/{status['id']}", status="Worse"),
        decide(other, status, "remove"),
    ):
        [case] = await mod.get(QUEUE)
        await change
        path, version = f"{QUEUE}/{case['id']}/decide", case["version"]
        assert (await mod.call("POST", path, decision="keep", version=version)).status_code == 409
    await decide(other, status, "remove")
    assert len(await ada.get("chirrup/strikes")) == 1


async def test_a_report_does_not_tell_the_blocked_which_posts_exist(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    await ada.act("block", bob)
    named = await ada.post("@bob a threat", visibility="direct")
    private, missing = await ada.post(visibility="private"), {"id": "123"}
    answers = [await report(bob, ada, each) for each in (named, named, private, missing, missing)]
    assert [each["status_ids"][0] for each in answers] == ids(
        [named, named, private, missing, missing]
    )
    assert len(set(ids(answers))) == 5
    assert set(await queued(mod)) == {named["id"], None}
