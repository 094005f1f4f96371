"""The review queue."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.accounts import AccountView
from chirrup.model.entities import moderation as entities
from chirrup.model.errors import NotFound
from chirrup.model.moderation.cases import OUTCOME_NAMES, Case, Flag, version_of, words_of
from chirrup.model.moderation.ranks import check_staff, highest_overseen
from chirrup.model.moderation.reports import Report
from chirrup.model.posts import PostView
from chirrup.model.viewer import Viewer
from chirrup.reads.moderation.evidence import Evidence
from chirrup.reads.moderation.members import Member, member_entity, members_by_id
from chirrup.store.moderation import cases as store
from chirrup.store.moderation import reports, strikes

MOST_COUNTED = 1000


class Waiting(NamedTuple):
    cases: int
    reports: int
    appeals: int
    sign_ups: int


class Docket:
    """Some cases, with all that a moderator needs to decide them."""

    def __init__(self, core: Core, viewer: Viewer, cases: Sequence[Case]) -> None:
        self._core = core
        self.cases = cases
        self.evidence = Evidence(core, viewer)
        self.flags: dict[int, list[Flag]] = defaultdict(list)  # by case, the gravest first
        self.reports: dict[int, Report] = {}
        self.members: dict[int, Member] = {}  # authors, reporters and those who decided
        self.strikes: dict[int, int] = {}  # how many stand against each author

    async def gather(self) -> "Docket":
        db, cases = self._core.db, self.cases
        flags = await store.flags_of(db, cases)
        for flag in sorted(flags, key=lambda flag: -flag.severity):
            self.flags[flag.case_id].append(flag)
        filed = await reports.by_ids(db, [flag.report_id for flag in flags if flag.report_id])
        self.reports = {report.id: report for report in filed}
        authors = [case.account_id for case in cases]
        others = [*(each.reporter_id for each in filed), *(case.decided_by for case in cases)]
        self.members = await members_by_id(self._core, [*authors, *others])
        self.strikes = await strikes.standing_counts(db, authors)
        await self.evidence.gather(case.post_id for case in cases if case.post_id)
        return self

    def post(self, case: Case) -> PostView | None:
        return self.evidence.posts.get(case.post_id)

    def subject(self, case: Case) -> PostView | AccountView | None:
        return self.post(case) if case.post_id else self.members[case.account_id].account

    def version(self, case: Case) -> str:
        return version_of(case, self.subject(case))

    def earlier_words(self, case: Case) -> list[str]:
        """What was flagged, where that has been edited or deleted since."""
        subject = self.subject(case)
        flagged = dict.fromkeys(flag.excerpt for flag in self.flags[case.id])
        return [
            words for words in flagged if words and not (subject and words == words_of(subject))
        ]

    def cited_rules(self, case: Case) -> list[int]:
        filed = (self.reports.get(flag.report_id) for flag in self.flags[case.id])
        return [id for report in filed if report for id in report.rule_ids]

    async def entities(self) -> list[entities.Case]:
        statuses = await self.evidence.statuses()
        return [
            entities.Case(
                id=str(case.id),
                outcome=OUTCOME_NAMES[case.outcome],
                version=self.version(case),
                severity=round(case.severity, 3),
                reach=case.reach,
                priority=round(case.priority, 3),
                opened_at=clock.iso(case.opened_at),
                decided_at=clock.iso(case.decided_at) if case.is_decided else None,
                decided_by_account_id=_id(case.decided_by if case.is_decided else 0),
                account=member_entity(self._core, self.members[case.account_id]),
                status_id=_id(case.post_id),
                status=statuses.get(case.post_id),
                flags=list(map(_flag_entity, self.flags[case.id])),
            )
            for case in self.cases
        ]


async def read_queue(
    core: Core, viewer: Viewer, part: slice, *, decided: bool = False, account_id: int | None = None
) -> Docket:
    check_staff(viewer)
    highest = highest_overseen(viewer.role)
    if decided:
        cases = await store.decided(core.db, highest, part)
    else:
        cases = await store.queue(core.db, highest, part, account_id)
    return await Docket(core, viewer, cases).gather()


async def read_case(core: Core, viewer: Viewer, id: int) -> Docket:
    check_staff(viewer)
    if case := await store.by_id(core.db, id):
        docket = await Docket(core, viewer, [case]).gather()
        if docket.members[case.account_id].account.role <= highest_overseen(viewer.role):
            return docket
    raise NotFound


async def count_waiting(core: Core, viewer: Viewer) -> Waiting:
    check_staff(viewer)
    return Waiting(
        *await store.waiting_counts(core.db, highest_overseen(viewer.role), MOST_COUNTED)
    )


def _flag_entity(flag: Flag) -> entities.CaseFlag:
    return entities.CaseFlag(
        source=flag.source,
        reason=flag.reason,
        severity=round(flag.severity, 3),
        excerpt=flag.excerpt,
        report_id=_id(flag.report_id),
        created_at=clock.iso(flag.created_at),
    )


def _id(id: int) -> str | None:
    return str(id) if id else None
