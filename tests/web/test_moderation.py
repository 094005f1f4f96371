"""The pages of moderation, with no script."""

from chirrup.actions.site import add_rule
from chirrup.model.accounts import Standing
from tests.support.staff import QUEUE, admin, check, decide, moderator, post_held, report, sanction
from tests.support.web import browser_of

MARKUP = '<img src=x onerror="alert(1)">'


async def test_from_a_report_to_an_approved_appeal(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    rule = await add_rule(server.core, "Be kind")
    status = await ada.post(f"Unkind {MARKUP}", spoiler_text=MARKUP)
    reporter, staff, author = [await browser_of(each) for each in (bob, mod, ada)]

    await reporter.open("/report", post=status["id"])
    refused = await reporter.press("Send report", comment="x" * 1001, status=422)
    assert "over the limit" in refused
    assert refused.value("comment") == "x" * 1001
    assert "Thank you" in await reporter.press("Send report", {"rule_ids[]": rule}, comment=MARKUP)

    [filed] = await mod.get("admin/reports")
    for address in ("/admin/reports", f"/admin/reports/{filed['id']}", "/admin/queue"):
        page = await staff.open(address)
        assert MARKUP in page
        assert "<img src=x" not in page.html
    assert "Write the notice" in await staff.press("Notice", status=422)
    page = await staff.press("Remove")
    assert (page.path, "All clear" in page) == ("/admin/queue", True)
    assert "Unkind" in await staff.press("Undo")
    await staff.press("Remove + suspend")

    page = await author.open("/settings/standing")
    for words in ("is suspended", "This breaks the rule: Be kind", "Unkind"):
        assert words in page
    assert "mod" not in page.text.split()
    assert "Appeal pending" in await author.press("Send appeal", text=MARKUP)
    page = await staff.open("/admin/appeals")
    assert (page.text.count(MARKUP), "<img src=x" in page.html) == (3, False)
    await staff.press("Approve and undo")
    assert await bob.get(f"statuses/{status['id']}")
    log = await staff.open("/admin/audit")
    for words in ("Approve appeal", "Suspend account", "Undo decision", "Remove post"):
        assert words in log
    assert "Kept" in await staff.press("Open case")


async def test_a_decision_on_an_edited_post_shows_it_again(server):
    mod, ada = await moderator(server), await server.person("ada")
    status = await ada.post("Harmless")
    await check(server, "flag_post", status)
    staff = await browser_of(mod)
    await staff.open("/admin/queue")
    await ada.ok("PUT", f"statuses/{status['id']}", status="Harmful")
    page = await staff.press("Keep", status=409)
    assert all(words in page for words in ("Look again", "Harmful", "it read: Harmless"))
    assert (await staff.press("Keep")).path == "/admin/queue"
    assert await mod.get(QUEUE) == []


async def test_standing_shows_ones_own_posts_and_nobody_elses(server):
    mod, (ada, bob) = await moderator(server), await server.people("ada bob")
    await post_held(ada, "zebra")
    await decide(mod, await ada.post("okapi"), "remove", "No")
    secret = await ada.post("secret", visibility="private")
    [strike] = await ada.get("chirrup/strikes")
    own, other = await browser_of(ada), await browser_of(bob)
    page = await own.open("/settings/standing")
    assert all(words in page for words in ("not lost", "zebra", "okapi"))
    assert "good standing" in await other.open("/settings/standing")
    await other.post(f"/settings/standing/{strike['id']}/appeal", text="Mine", status=404)
    await other.open("/report", 404, post=secret["id"])
    assert "secret" not in await other.open("/report", account=ada.id)
    staff = await browser_of(mod)
    await staff.post(f"/admin/posts/{secret['id']}", status=404)
    for address in ("/admin/queue", "/admin/queue?decided=1", f"/admin/accounts/{ada.id}"):
        assert "secret" not in await staff.open(address)


async def test_looking_after_accounts(server):
    boss, (ada, bob) = await admin(server), await server.people("ada bob")
    await server.person("newbie", standing=Standing.PENDING, reason=MARKUP, email="n@example.org")
    await server.person("spammer", standing=Standing.PENDING)
    await report(bob, ada)
    staff = await browser_of(boss)
    assert "2 sign-ups" in await staff.open("/admin/queue")
    assert "spammer" not in await staff.open("/admin/accounts", q="N@EX")
    assert MARKUP in await staff.open("/admin/accounts", state="pending")
    await staff.press("Reject @spammer")
    assert "Nobody is waiting" in await staff.press("Approve @newbie")

    await staff.open(f"/admin/accounts/{bob.id}")
    await staff.press("Change role", role="moderator")
    assert (await ada.get(f"accounts/{bob.id}"))["roles"][0]["name"] == "Moderator"
    assert "1 open case" in await staff.open(f"/admin/accounts/{ada.id}")
    assert "Give a reason" in await staff.press("Apply", action="limit", status=422)
    assert "It is limited" in await staff.press("Apply", text="Too loud")
    assert "1 open case" in staff.page
    assert "It is limited" not in await staff.press("Lift")
    await sanction(boss, ada, "suspend")
    await staff.open(f"/admin/accounts/{ada.id}")
    await staff.press("Delete for good", username="bob", status=422)
    await staff.press("Delete for good", username="ada")
    await staff.open(f"/admin/accounts/{ada.id}", 404)
    assert "Delete account · @ada" in await staff.open("/admin/audit")


async def test_invitations(server):
    mod, bob = await moderator(server), await server.person("bob")
    assert "Only staff" in await (await browser_of(bob)).open("/settings/invitations")
    staff = await browser_of(mod)
    await staff.open("/admin/invitations")
    page = await staff.press("Make an invitation", note=MARKUP, max_uses="")
    [invitation] = await mod.get("chirrup/invitations")
    assert (invitation["url"] in page, MARKUP in page, invitation["max_uses"]) == (True, True, None)
    await staff.open("/settings/invitations")
    assert invitation["url"] not in await staff.press("Revoke")
