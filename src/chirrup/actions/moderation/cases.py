"""Opens cases and closes them. The caller has locked the post or account."""

from chirrup.backends.database import Reader, Transaction
from chirrup.model import clock
from chirrup.model.accounts import Account
from chirrup.model.counters import Counter
from chirrup.model.moderation.cases import (
    SERVER,
    Case,
    Finding,
    Flag,
    Outcome,
    fingerprint,
    priority_of,
    severity_of,
    words_of,
)
from chirrup.model.posts import Post, Visibility
from chirrup.store import counts
from chirrup.store.moderation import cases as store
from chirrup.store.moderation import reports

Subject = Post | Account

# Each like, boost, reply and quote stands for about this many who saw the post.
_SEEN_PER_REACTION = 10
_REACTIONS = (Counter.LIKES, Counter.BOOSTS, Counter.REPLIES, Counter.QUOTES)
_HELD_SEVERITY = 0.5  # at least: its author is waiting


async def case_about(tx: Transaction, subject: Subject) -> Case:
    """One that is not stored yet has no `opened_at`."""
    key = (subject.account_id, subject.id) if isinstance(subject, Post) else (subject.id, 0)
    return await store.about(tx, *key) or Case(tx.new_id(), *key)


async def add_flag(
    tx: Transaction, case: Case, subject: Subject, finding: Finding, report_id: int = 0
) -> None:
    now = clock.now()
    if case.is_decided or not case.opened_at:
        await store.drop_flags(tx, case)
        case.outcome, case.opened_at, case.strike_id = Outcome.OPEN, now, 0
        case.was_held = False
    source, reason, severity = finding.source, finding.reason, min(max(finding.severity, 0.0), 1.0)
    flag = Flag(case.account_id, case.id, source, reason, severity, words_of(subject), now)
    flag.report_id = report_id
    await store.put_flag(tx, flag)
    case.severity = severity_of([each.severity for each in await store.flags_of(tx, [case])])
    if isinstance(subject, Post) and subject.visibility == Visibility.HELD:
        case.severity = max(case.severity, _HELD_SEVERITY)
    case.reach = await _reach(tx, subject)
    case.priority = priority_of(case.severity, case.reach)
    await store.save(tx, case)


async def withdraw_flag(tx: Transaction, case: Case, report_id: int) -> bool:
    """Takes a report's flag off, unless it is the only one. True if others keep the case open."""
    flags = await store.flags_of(tx, [case])
    others = [flag for flag in flags if flag.report_id != report_id]
    if others and len(others) < len(flags):
        await store.drop_flag(tx, next(flag for flag in flags if flag.report_id == report_id))
        case.severity = severity_of([flag.severity for flag in others])
        case.priority = priority_of(case.severity, case.reach)
        await store.save(tx, case)
    return bool(others)


async def close_case(
    tx: Transaction, case: Case, subject: Subject | None, outcome: Outcome, staff_id: int
) -> None:
    case.outcome, case.decided_at, case.decided_by = outcome, clock.now(), staff_id
    case.opened_at = case.opened_at or case.decided_at
    if subject and staff_id != SERVER:
        case.judged = fingerprint(subject)
    await store.save(tx, case)
    await store.drop_excerpts(tx, case)
    answered = [
        report.id
        for report in await reports.open_against(tx, case.account_id)
        if case.post_id in report.subjects
        and not await store.open_about(tx, case.account_id, report.subjects)
    ]
    if answered:
        await reports.resolve(tx, answered, staff_id, case.decided_at)


async def reopen_case(tx: Transaction, case: Case) -> None:
    case.outcome, case.judged = Outcome.OPEN, ""
    await store.save(tx, case)
    flags = await store.flags_of(tx, [case])
    await reports.reopen(tx, [flag.report_id for flag in flags], clock.now())


def reach_of(subject: Subject, counted: counts.Counts) -> int:
    """About how many it reaches. `counted` has the counts of the post and its author."""
    if isinstance(subject, Account):
        return counted.get((subject.id, Counter.FOLLOWERS), 0)
    if subject.chosen_visibility == Visibility.DIRECT:
        return len(subject.mentions)
    reactions = sum(counted.get((subject.id, counter), 0) for counter in _REACTIONS)
    followers = counted.get((subject.account_id, Counter.FOLLOWERS), 0)
    return followers + len(subject.mentions) + _SEEN_PER_REACTION * reactions


async def _reach(db: Reader, subject: Subject) -> int:
    ids = [subject.id, subject.account_id] if isinstance(subject, Post) else [subject.id]
    return reach_of(subject, await counts.of(db, ids))
