"""Admins' rules for content."""

from msgspec import Struct

from chirrup.model.entities.statuses import Status
from chirrup.model.moderation.content_rules import RuleAction, RuleKind


class AdminContentRule(Struct):
    id: str
    kind: RuleKind
    value: str
    action: RuleAction
    notice: str
    enabled: bool
    direct_messages: bool
    created_at: str


class AdminRuleImport(Struct):
    added: int
    duplicates: int


class AdminRuleSample(Struct):
    excerpt: str
    status: Status


class AdminRuleTrial(Struct):
    checked: int
    matched: int
    samples: list[AdminRuleSample]
