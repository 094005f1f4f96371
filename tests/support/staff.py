"""Moderators, and the automatic checks that work for them."""

from chirrup.actions.composing import compose
from chirrup.actions.moderation import automatic
from chirrup.model.accounts import Role
from chirrup.model.drafts import Draft
from chirrup.model.moderation.cases import Finding
from chirrup.model.oauth import ADMIN_SCOPES, MEMBER_SCOPES
from chirrup.reads.viewers import VIEWERS

QUEUE = "chirrup/admin/queue"
SPAM = Finding("rule:1", "Matches a rule", 0.4)


async def moderator(server, name="mod", role=Role.MODERATOR, **options):
    return await server.person(name, MEMBER_SCOPES + ADMIN_SCOPES, role=role, **options)


async def admin(server, name="admin", **options):
    return await moderator(server, name, Role.ADMIN, **options)


async def check(server, action, subject, *more, finding=SPAM, **options):
    """`check(server, "hold_post", status)` and its like."""
    id = int(subject["id"] if isinstance(subject, dict) else subject.id)
    act = getattr(automatic, action)
    return await server.core.write(0, lambda tx: act(tx, id, finding, *more, **options))


async def post_held(person, text, **fields):
    core, id = person.server.core, int(person.id)
    draft = Draft(text=text, **fields)
    post, tags, _ = await compose(core, await core.load_one(VIEWERS, id), draft)

    async def work(tx):
        post.id = tx.new_id()
        await automatic.publish_held(tx, post, tags, SPAM, pulled=False)

    await core.write_posts(id, work)
    return await person.get(f"statuses/{post.id}")


async def decide(staff, status, decision, text=""):
    path = f"chirrup/admin/statuses/{status['id']}/decide"
    return await staff.do(path, decision=decision, text=text)


async def report(reporter, target, *statuses, **params):
    status_ids = [status["id"] for status in statuses]
    return await reporter.do("reports", account_id=target.id, status_ids=status_ids, **params)


async def sanction(staff, target, type, **params):
    await staff.do(f"admin/accounts/{target.id}/action", type=type, **params)
