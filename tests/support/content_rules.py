"""Admins' rules, and what they and the spam signals have sent to review."""

from chirrup.model.accounts import Role
from chirrup.model.oauth import ADMIN_SCOPES, MEMBER_SCOPES

RULES = "chirrup/admin/content_rules"


async def new_admin(server, name="root", role=Role.ADMIN):
    return await server.person(name, MEMBER_SCOPES + ADMIN_SCOPES, role=role)


async def add(admin, value, action="report", kind="word", **options):
    return await admin.do(RULES, kind=kind, value=value, action=action, **options)


async def flagged(server):
    """The id of each post or account in review, with what sent it there."""
    await server.settle()
    rows = await server.core.db.fetch(
        "SELECT cases.account_id, post_id, source FROM flags JOIN cases ON cases.id = case_id"
    )
    return {(str(post_id or account_id), source) for account_id, post_id, source in rows}


async def tour_content_rules(admin):
    one, other = [await add(admin, value) for value in ("swindle", "racket")]
    await admin.post("Pangolins are shy")
    await admin.do(f"{RULES}/import", kind="domain", list="spam.example\nspam.example")
    await admin.do(f"{RULES}/trial", kind="word", value="pangolins")
    await admin.get(RULES)
    await admin.get(f"{RULES}/{one['id']}")
    await admin.ok("PATCH", f"{RULES}/{one['id']}", enabled=False)
    await admin.ok("DELETE", f"{RULES}/{one['id']}")
    await admin.ok("DELETE", RULES, id=[other["id"]])
