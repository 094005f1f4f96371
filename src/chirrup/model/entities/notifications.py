"""Notifications, markers and conversations, as the API gives them."""

import msgspec

from chirrup.model.entities.accounts import Account
from chirrup.model.entities.moderation import AccountWarning, Report
from chirrup.model.entities.statuses import Status
from chirrup.model.notifications import KindName, VerdictName


class Notification(msgspec.Struct):
    id: str
    type: KindName
    created_at: str
    group_key: str
    account: Account
    status: Status | None = None
    report: Report | msgspec.UnsetType = msgspec.UNSET
    moderation_warning: AccountWarning | msgspec.UnsetType = msgspec.UNSET


class NotificationGroup(msgspec.Struct, gc=False):
    group_key: str
    notifications_count: int
    type: KindName
    most_recent_notification_id: int
    page_min_id: str
    page_max_id: str
    latest_page_notification_at: str
    sample_account_ids: list[str]
    status_id: str | None
    report: Report | msgspec.UnsetType = msgspec.UNSET
    moderation_warning: AccountWarning | msgspec.UnsetType = msgspec.UNSET


class PartialAccountWithAvatar(msgspec.Struct, gc=False):
    id: str
    acct: str
    url: str
    avatar: str
    avatar_static: str
    locked: bool
    bot: bool


class GroupedNotificationsResults(msgspec.Struct):
    accounts: list[Account]
    partial_accounts: list[PartialAccountWithAvatar]
    statuses: list[Status]
    notification_groups: list[NotificationGroup]


class UnreadCount(msgspec.Struct):
    count: int


class PolicySummary(msgspec.Struct):
    pending_requests_count: int
    pending_notifications_count: int


class NotificationPolicy(msgspec.Struct):
    for_not_following: VerdictName
    for_not_followers: VerdictName
    for_new_accounts: VerdictName
    for_private_mentions: VerdictName
    for_limited_accounts: VerdictName
    summary: PolicySummary


class V1NotificationPolicy(msgspec.Struct):
    filter_not_following: bool
    filter_not_followers: bool
    filter_new_accounts: bool
    filter_private_mentions: bool
    summary: PolicySummary


class NotificationRequest(msgspec.Struct):
    id: str
    created_at: str
    updated_at: str
    notifications_count: str
    account: Account
    last_status: Status | None


class Merged(msgspec.Struct):
    merged: bool


class Marker(msgspec.Struct):
    last_read_id: str
    version: int
    updated_at: str


class Conversation(msgspec.Struct):
    id: str
    unread: bool
    accounts: list[Account]
    last_status: Status
