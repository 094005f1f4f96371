"""Adding, changing and removing admins' rules for content."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from chirrup.actions.moderation.audit import audit
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.model.errors import Invalid, NotFound
from chirrup.model.lengths import check_length
from chirrup.model.moderation.content_rules import (
    MAX_NOTICE,
    MAX_PATTERNS,
    MAX_RULES,
    ContentRule,
    RuleAction,
    RuleKind,
)
from chirrup.model.text import count_characters
from chirrup.moderation.rule_lists import values_in
from chirrup.moderation.spelling import key_of
from chirrup.reads.moderation.content_rules import EDITION
from chirrup.store.moderation import content_rules as store

_NAMED_IN_AUDIT = 5


class Added(NamedTuple):
    rules: list[ContentRule]
    duplicates: int


def checked(rule: ContentRule) -> ContentRule:
    """Trimmed, and with its key."""
    value, notice = rule.value.strip(), rule.notice.strip()
    check_length("The notice", notice, count_characters(notice), MAX_NOTICE)
    if rule.action is RuleAction.LABEL and not notice:
        raise Invalid("A rule that labels posts needs a notice, which readers will see")
    if rule.direct_messages and rule.action is not RuleAction.REJECT:
        raise Invalid("Only a rule that rejects can cover direct messages, as nobody reads them")
    return replace(rule, value=value, notice=notice, key=key_of(rule.kind, value))


async def rules_from_list(template: ContentRule, text: str) -> list[ContentRule]:
    """One like the template for each value, numbered from 1. A bad line refuses the whole list."""
    checked(replace(template, value="example.com"))

    def read() -> list[ContentRule]:
        rules: list[ContentRule] = []
        for line, value in values_in(template.kind, text):
            try:
                rules.append(checked(replace(template, id=len(rules) + 1, value=value)))
            except Invalid as problem:
                raise Invalid(f"Line {line}: {problem}") from None
            _check_room(template.kind, len(rules), len(rules))
        return rules

    return await asyncio.to_thread(read)


async def add_rule(core: Core, staff_id: int, rule: ContentRule) -> ContentRule:
    for added in (await add_rules(core, staff_id, [checked(rule)])).rules:
        return added
    raise _duplicate(rule)


async def add_rules(core: Core, staff_id: int, rules: Sequence[ContentRule]) -> Added:
    """Checked rules of one kind. One that exists, in any spelling, stays as it is."""
    kind = rules[0].kind

    async def work(tx: Transaction) -> Added:
        await _renew(tx)
        taken = await store.taken_keys(tx, kind, [rule.key for rule in rules])
        new = []
        for rule in rules:
            if rule.key not in taken:
                taken.add(rule.key)
                new.append(replace(rule, id=tx.new_id()))
        if new:
            counts = await store.count_by_kind(tx)
            _check_room(kind, counts[kind] + len(new), sum(counts.values()) + len(new))
            await store.insert(tx, new)
            await audit(tx, staff_id, "create_content_rule", _described(new))
        return Added(new, len(rules) - len(new))

    return await core.write(0, work)


async def change_rule(core: Core, staff_id: int, id: int, changes: dict[str, Any]) -> ContentRule:
    async def work(tx: Transaction) -> ContentRule:
        await _renew(tx)
        if not (before := await store.by_id(tx, id)):
            raise NotFound
        rule = checked(replace(before, **changes))
        if rule.key != before.key and await store.taken_keys(tx, rule.kind, [rule.key]):
            raise _duplicate(rule)
        if rule != before:
            await store.RULES.update(tx, rule, store.RULES.fields[1:])
            detail = f"{_described([rule])}; was {_described([before])}"
            await audit(tx, staff_id, "update_content_rule", detail)
        return rule

    return await core.write(0, work)


async def remove_rules(core: Core, staff_id: int, ids: Sequence[int]) -> None:
    async def work(tx: Transaction) -> None:
        await _renew(tx)
        if not (removed := await store.delete(tx, ids)):
            raise NotFound
        await audit(tx, staff_id, "delete_content_rule", _described(removed))

    await core.write(0, work)


async def _renew(tx: Transaction) -> None:
    await store.renew_edition(tx)
    tx.expire(EDITION, 0)


def _check_room(kind: RuleKind, of_kind: int, in_all: int) -> None:
    if kind is RuleKind.PATTERN and of_kind > MAX_PATTERNS:
        raise Invalid(f"A server can have at most {MAX_PATTERNS:,} patterns")
    if in_all > MAX_RULES:
        raise Invalid(f"A server can have at most {MAX_RULES:,} rules")


def _duplicate(rule: ContentRule) -> Invalid:
    return Invalid(f"There is already a rule for the {rule.kind} “{rule.value}”")


def _described(rules: Sequence[ContentRule]) -> str:
    named = [
        f"{rule.action} the {rule.kind} “{rule.value}”"
        + (f" ({rule.notice})" if rule.notice else "")
        + (", in direct messages too" if rule.direct_messages else "")
        + ("" if rule.enabled else ", switched off")
        for rule in rules[:_NAMED_IN_AUDIT]
    ]
    more = len(rules) - len(named)
    return "; ".join(named) + (f"; and {more:,} more" if more else "")
