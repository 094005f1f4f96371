"""Staff see a private post only when it is in question, and members reach nothing of theirs."""

from chirrup.api.routing import all_routes
from chirrup.model.oauth import ADMIN_SCOPES
from tests.support.notifications import told
from tests.support.staff import QUEUE, admin, check, decide, moderator, post_held, report

# Enough for any admin route to get past its parameters.
PARAMS = {"type": "none", "role": "admin", "decision": "keep", "domain": "a.b", "email": "a@a.b"}


async def test_only_what_was_reported_or_flagged_is_shown(server):
    boss, (ada, bob, eve) = await admin(server), await server.people("ada bob eve")
    await bob.follow(ada)
    secret = await ada.post("secret", visibility="private")
    reported = await ada.reply(secret, "@bob reported", visibility="direct")
    flagged = await ada.post("flagged", visibility="private", quoted_status_id=secret["id"])

    def about(status):
        return boss.call("POST", f"chirrup/admin/statuses/{status['id']}/decide", decision="keep")

    for status in (secret, reported, flagged):
        assert (await about(status)).text == (await about({"id": 1})).text
        blind = await eve.call("POST", "reports", account_id=ada.id, status_ids=[status["id"]])
        assert blind.status_code == 404
    await report(bob, ada, reported)
    await check(server, "flag_post", flagged)
    shown = str([await boss.get(QUEUE), await boss.get("admin/reports")])
    assert [word in shown for word in ("reported", "flagged", "secret")] == [True, True, False]
    assert (await boss.call("GET", f"statuses/{reported['id']}")).status_code == 404


async def test_a_member_with_admin_scopes_is_refused_everywhere(server):
    eve = await server.person("eve", ADMIN_SCOPES)
    subjects = ("admin_accounts", "admin_reports", "admin_queue", "admin_blocks", "invitations")
    routes = [each for each in all_routes() if each.subject in subjects]
    assert len(routes) > 40
    for route in routes:
        answer = await eve.call(route.method, route.path.format(id=eve.id), **PARAMS)
        assert answer.status_code == 403, route.name


async def test_cases_about_staff_are_for_admins(server):
    boss, mod, bob = await admin(server), await moderator(server), await server.person("bob")
    status = await mod.post()
    filed = await report(bob, mod, status)
    [case] = await boss.get(QUEUE)
    assert await mod.get(QUEUE) == await mod.get("admin/reports") == []
    assert await told(mod, types=["admin.report"]) == []
    for method, path in (
        ("GET", f"{QUEUE}/{case['id']}"),
        ("POST", f"{QUEUE}/{case['id']}/decide"),
        ("GET", f"admin/reports/{filed['id']}"),
        ("POST", f"admin/reports/{filed['id']}/resolve"),
    ):
        assert (await mod.call(method, path, **PARAMS)).status_code == 404
    await decide(boss, status, "remove")

    # Nobody is above an admin, who must therefore be able to release their own post.
    own = await post_held(boss, "zebra")
    path = f"chirrup/admin/statuses/{own['id']}/decide"
    assert (await boss.call("POST", path, decision="suspend")).status_code == 403
    await decide(boss, own, "keep")
    assert await bob.get(f"statuses/{own['id']}")
