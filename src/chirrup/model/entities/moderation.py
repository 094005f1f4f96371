"""Reports, strikes, and what the admin API gives."""

from typing import Literal

from msgspec import Struct

from chirrup.model.entities.accounts import Account, Role
from chirrup.model.entities.instance import Rule
from chirrup.model.entities.statuses import Status
from chirrup.model.moderation.cases import OutcomeName
from chirrup.model.moderation.reports import Category
from chirrup.model.moderation.strikes import ActionName, AppealName

IpSeverity = Literal["sign_up_requires_approval", "sign_up_block"]


class _ReportBody(Struct, kw_only=True):
    id: str
    action_taken: bool
    action_taken_at: str | None
    category: Category
    comment: str
    forwarded: bool = False
    created_at: str


class Report(_ReportBody, kw_only=True):
    status_ids: list[str]
    rule_ids: list[str] | None
    collection_ids: tuple[str, ...] = ()
    target_account: Account


class Appeal(Struct):
    text: str
    state: AppealName


class AccountWarning(Struct, kw_only=True):
    id: str
    action: ActionName
    text: str
    status_ids: list[str] | None
    target_account: Account
    appeal: Appeal | None
    created_at: str
    undone_at: str | None


class AdminAccount(Struct, kw_only=True):
    id: str
    username: str
    domain: None = None
    created_at: str
    email: str
    ip: None = None
    ips: tuple[str, ...] = ()
    locale: str
    invite_request: str | None
    role: Role
    confirmed: bool
    approved: bool
    disabled: bool
    silenced: bool
    sensitized: bool
    suspended: bool
    account: Account
    invited_by_account_id: str | None


class AdminReport(_ReportBody, kw_only=True):
    updated_at: str
    account: AdminAccount
    target_account: AdminAccount
    assigned_account: AdminAccount | None
    action_taken_by_account: AdminAccount | None
    statuses: list[Status]
    rules: list[Rule]


class CaseFlag(Struct, kw_only=True):
    source: str
    reason: str
    severity: float
    excerpt: str
    report_id: str | None
    created_at: str


class Case(Struct, kw_only=True):
    id: str
    outcome: OutcomeName
    version: str
    severity: float
    reach: int
    priority: float
    opened_at: str
    decided_at: str | None
    decided_by_account_id: str | None
    account: AdminAccount
    status_id: str | None
    status: Status | None
    flags: list[CaseFlag]


class Invitation(Struct, kw_only=True):
    id: str
    account_id: str
    code: str
    url: str
    note: str
    uses: int
    max_uses: int | None
    created_at: str
    expires_at: str | None
    expired: bool


class AuditEntry(Struct, kw_only=True):
    id: str
    created_at: str
    action: str
    detail: str
    account: Account | None
    target_account: Account | None
    status_id: str | None


class AdminEmailDomainBlock(Struct, kw_only=True):
    id: str
    domain: str
    created_at: str
    allow_with_approval: bool
    history: tuple[str, ...] = ()


class AdminCanonicalEmailBlock(Struct):
    id: str
    canonical_email_hash: str


class AdminIpBlock(Struct, kw_only=True):
    id: str
    ip: str
    severity: IpSeverity
    comment: str
    created_at: str
    expires_at: str | None
