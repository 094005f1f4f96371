"""The tour's stops in moderation."""

from chirrup.model.accounts import Standing
from tests.support.staff import QUEUE, decide, report, sanction

ADMIN = "chirrup/admin"


async def visit_cases(server, admin):
    rude, witness = await server.people("rude witness")
    rule = (await admin.get("instance/rules"))[0]
    status = await rude.post("Something rude")
    filed = await report(witness, rude, status, comment="Look", rule_ids=[rule["id"]])
    one = f"admin/reports/{filed['id']}"
    await admin.ok("PUT", one, category="spam")
    for verb in ("assign_to_self", "resolve", "reopen", "unassign"):
        await admin.do(f"{one}/{verb}")
    await admin.get(one)
    await admin.get("admin/reports")
    case = (await admin.get(QUEUE))[0]
    await admin.get(f"{QUEUE}/{case['id']}")
    await admin.do(f"{QUEUE}/{case['id']}/decide", decision="keep")
    await admin.do(f"{QUEUE}/{case['id']}/undo")
    await decide(admin, status, "label", "Disputed")
    await _strikes(admin, rude)
    await server.settle()
    for person in (admin, rude):
        await person.get("notifications")
        await person.get("/api/v2/notifications")
    await _accounts(server, admin, rude, witness)
    await _blocks(admin)
    invitation = await admin.do("chirrup/invitations", max_uses=2, expires_in=60)
    await admin.get("chirrup/invitations")
    await admin.get(f"{ADMIN}/invitations")
    await admin.ok("DELETE", f"chirrup/invitations/{invitation['id']}")
    await admin.get(f"{ADMIN}/audit_log")


async def _strikes(admin, rude):
    for text in ("One", "Two", "Three"):
        await sanction(admin, rude, "none", text=text)
    first, second, third = await rude.get("chirrup/strikes")
    for strike, verb in ((first, "approve"), (second, "reject")):
        await rude.do(f"chirrup/strikes/{strike['id']}/appeal", text="Unfair")
        await admin.get(f"{ADMIN}/appeals")
        await admin.do(f"{ADMIN}/appeals/{strike['id']}/{verb}")
    await admin.do(f"{ADMIN}/strikes/{third['id']}/undo")
    await admin.get(f"{ADMIN}/accounts/{rude.id}/strikes")


async def _accounts(server, admin, rude, witness):
    one = f"admin/accounts/{rude.id}"
    for path in ("admin/accounts", "/api/v2/admin/accounts", one):
        await admin.get(path)
    for verb in ("enable", "unsilence", "unsensitive", "unsuspend"):
        await admin.do(f"{one}/{verb}")
    await admin.ok("PUT", f"{ADMIN}/accounts/{witness.id}/role", role="moderator")
    for verb in ("approve", "reject"):
        waiting = await server.person(f"to_{verb}", standing=Standing.PENDING)
        await admin.do(f"admin/accounts/{waiting.id}/{verb}")
    await sanction(admin, rude, "suspend")
    await admin.ok("DELETE", one)


async def _blocks(admin):
    for name, params in (
        ("email_domain_blocks", {"domain": "spam.example"}),
        ("canonical_email_blocks", {"email": "a@spam.example"}),
        ("ip_blocks", {"ip": "192.0.2.0/24", "severity": "sign_up_block", "expires_in": 60}),
    ):
        one = f"admin/{name}/{(await admin.do(f'admin/{name}', **params))['id']}"
        await admin.get(f"admin/{name}")
        await admin.get(one)
        if "ip" in params:
            await admin.ok("PUT", one, comment="A flood")
        if "email" in params:
            await admin.do(f"admin/{name}/test", **params)
        await admin.ok("DELETE", one)
