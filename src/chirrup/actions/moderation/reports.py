"""A report flags each post that it names, or else the profile. It ends when their cases do."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import replace

from chirrup.actions.moderation.audit import audit
from chirrup.actions.moderation.authority import check_oversight, locked_account
from chirrup.actions.moderation.cases import add_flag, case_about, close_case, withdraw_flag
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import Account
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.events.moderation import Reported
from chirrup.model.moderation.cases import Outcome
from chirrup.model.moderation.reports import MAX_COMMENT, MAX_OPEN, MAX_POSTS, Category, Report
from chirrup.model.moderation.strikes import checked_words
from chirrup.model.posts import Visibility
from chirrup.model.viewer import Viewer
from chirrup.reads.accounts import active_account
from chirrup.reads.scene import Scene
from chirrup.reads.site import current_rules
from chirrup.store import posts
from chirrup.store.moderation import cases
from chirrup.store.moderation import reports as store


def scene_for_reporting(core: Core, viewer: Viewer) -> Scene:
    """Blocking someone must not keep them from reporting what was said to them."""
    return Scene(core, replace(viewer, blocked_by=frozenset()))


async def file_report(
    core: Core,
    viewer: Viewer,
    target_id: int,
    post_ids: Sequence[int] = (),
    comment: str = "",
    category: Category = "other",
    rule_ids: Sequence[int] = (),
) -> Report:
    """The same report again, while the first is open, is that first one."""
    await active_account(core, target_id)
    if target_id == viewer.id:
        raise Invalid("You cannot report yourself")
    if len(post_ids) > MAX_POSTS:
        raise Invalid(f"A report can name at most {MAX_POSTS} posts")
    comment = checked_words("Comment", comment, MAX_COMMENT)
    # Whoever is blocked may name what they were once shown, and learns nothing of what is there.
    is_blind = bool(post_ids) and target_id in viewer.blocked_by
    scene = scene_for_reporting(core, viewer) if is_blind else Scene(core, viewer)
    named = [post for post in await scene.visible(post_ids) if post.account_id == target_id]
    if len(named) < len(post_ids) and not is_blind:
        raise NotFound
    # Reporting a boost reports the account that boosted it.
    own_ids = tuple(sorted({post.id for post in named if not post.boost_of_id}))
    report = Report(0, target_id, viewer.id, category, comment, clock.now(), own_ids)
    await _classify(core, report, category, rule_ids)

    async def work(tx: Transaction) -> Report:
        await tx.lock(viewer.id, target_id)
        earlier = await store.open_by(tx, viewer.id)
        for each in earlier:
            if _content(each) == _content(report) and not is_blind:
                return each
        if len(earlier) >= MAX_OPEN:
            raise Invalid(f"You have {MAX_OPEN} reports that are still waiting for a moderator")
        report.id = tx.new_id()
        await store.REPORTS.insert(tx, report)
        await _flag_subjects(tx, report, await locked_account(tx, target_id))
        tx.emit(Reported(viewer.id, report.id, target_id))
        return report

    filed = await core.write(viewer.id, work)
    return replace(filed, post_ids=tuple(sorted(set(post_ids)))) if is_blind else filed


async def resolve_report(core: Core, staff_id: int, id: int) -> None:
    async def change(tx: Transaction, report: Report, _: Account) -> bool:
        await settle_reports(tx, staff_id, [report], Outcome.CLEARED)
        return not report.resolved_at

    await _handle(core, staff_id, id, "resolve_report", change)


async def reopen_report(core: Core, staff_id: int, id: int) -> None:
    async def change(tx: Transaction, report: Report, target: Account) -> bool:
        if report.resolved_at:
            await store.reopen(tx, [id], clock.now())
            await _flag_subjects(tx, report, target)
        return bool(report.resolved_at)

    await _handle(core, staff_id, id, "reopen_report", change)


async def assign_report(core: Core, staff_id: int, id: int, *, is_taken: bool) -> None:
    async def change(tx: Transaction, report: Report, _: Account) -> bool:
        report.assigned_to, report.updated_at = staff_id if is_taken else None, clock.now()
        return await store.REPORTS.update(tx, report, ["assigned_to", "updated_at"])

    await _handle(core, staff_id, id, "assign_report" if is_taken else "unassign_report", change)


async def reclassify_report(
    core: Core, staff_id: int, id: int, category: Category | None, rule_ids: Sequence[int]
) -> None:
    wanted = Report(id, 0, 0, "other", "", clock.now())
    await _classify(core, wanted, category or "other", rule_ids)

    async def change(tx: Transaction, report: Report, _: Account) -> bool:
        fields = ["category", "rule_ids", "updated_at"]
        return bool(category or rule_ids) and await store.REPORTS.update(tx, wanted, fields)

    await _handle(core, staff_id, id, "update_report", change)


async def settle_reports(
    tx: Transaction, staff_id: int, reports: Sequence[Report], outcome: Outcome
) -> None:
    """Resolves them, and closes each case that nothing else keeps open."""
    still_open = [report for report in reports if not report.resolved_at]
    await store.resolve(tx, [report.id for report in still_open], staff_id, clock.now())
    for report in still_open:
        for case in await cases.open_about(tx, report.account_id, report.subjects):
            if not await withdraw_flag(tx, case, report.id):
                await close_case(tx, case, None, outcome, staff_id)


async def _handle(
    core: Core,
    staff_id: int,
    id: int,
    action: str,
    change: Callable[[Transaction, Report, Account], Awaitable[bool]],
) -> None:
    async def work(tx: Transaction) -> None:
        if not (found := await store.by_ids(tx, [id])):
            raise NotFound
        target = await locked_account(tx, found[0].account_id)
        await check_oversight(tx, staff_id, target)
        [report] = await store.by_ids(tx, [id])  # as it is under the lock
        if await change(tx, report, target):
            await audit(tx, staff_id, action, f"Report {id}", target_id=target.id)

    await core.write(staff_id, work)


async def _flag_subjects(tx: Transaction, report: Report, target: Account) -> None:
    await tx.lock(target.id, *report.post_ids)
    found = await posts.by_ids(tx, report.post_ids)
    subjects = [post for post in found if post.visibility != Visibility.REMOVED]
    for subject in subjects if report.post_ids else [target]:
        await add_flag(tx, await case_about(tx, subject), subject, report.finding, report.id)


async def _classify(
    core: Core, report: Report, category: Category, rule_ids: Sequence[int]
) -> None:
    if not {rule.id for rule in await current_rules(core)}.issuperset(rule_ids):
        raise Invalid("Rule ids do not all name a rule of this server")
    report.rule_ids = tuple(sorted(set(rule_ids)))
    report.category = "violation" if rule_ids else category


def _content(report: Report) -> tuple[object, ...]:
    return report.account_id, report.post_ids, report.comment, report.category, report.rule_ids
