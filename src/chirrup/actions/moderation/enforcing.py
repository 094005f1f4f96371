"""Holds posts and profiles to the admins' rules.

A text is checked once, before its write. What follows commits with it: a held post is never seen.
"""

from collections.abc import Sequence

from chirrup.actions.moderation import automatic
from chirrup.actions.moderation.withholding import amend
from chirrup.actions.publishing import publish
from chirrup.backends.database import Transaction
from chirrup.model.moderation.cases import Finding
from chirrup.model.moderation.content_rules import RuleAction
from chirrup.model.posts import Post
from chirrup.moderation.rulebook import Breach

_MOST_FLAGS = 5  # on one post or profile
_SEVERITY = {RuleAction.REPORT: 0.4, RuleAction.LABEL: 0.2, RuleAction.HOLD: 0.6}


async def publish_checked(
    tx: Transaction, post: Post, tags: tuple[str, ...], breaches: Sequence[Breach], *, pulled: bool
) -> None:
    if breaches and breaches[0].rule.action is RuleAction.HOLD:
        await automatic.publish_held(tx, post, tags, _finding(breaches[0]), pulled=pulled)
    else:
        await publish(tx, post, tags, pulled=pulled)
    if breaches:
        await enforce(tx, post.id, breaches)


async def enforce(tx: Transaction, post_id: int, breaches: Sequence[Breach]) -> None:
    """On a post that this transaction has stored or edited."""
    labels = [each for each in breaches if each.rule.action is RuleAction.LABEL]
    if labels:
        await automatic.label_post(tx, post_id, _finding(labels[0]), labels[0].rule.notice)
    for breach in [each for each in breaches if each.rule.action != RuleAction.LABEL][:_MOST_FLAGS]:
        act = automatic.hold_post if breach.rule.action is RuleAction.HOLD else automatic.flag_post
        await act(tx, post_id, _finding(breach))


async def enforce_again(tx: Transaction, before: Post, breaches: Sequence[Breach]) -> None:
    """After an edit. A rule's notice goes with what matched; a moderator's stays."""
    is_due = any(each.rule.action is RuleAction.LABEL for each in breaches)
    if before.ruling and before.ruling.is_notice_by_rule and not is_due:
        await amend(tx, before, notice="", is_notice_by_rule=False)
    await enforce(tx, before.id, breaches)


async def report_profile(tx: Transaction, account_id: int, breaches: Sequence[Breach]) -> None:
    for breach in breaches[:_MOST_FLAGS]:
        await automatic.flag_profile(tx, account_id, _finding(breach))


def _finding(breach: Breach) -> Finding:
    rule = breach.rule
    reason = f"Matches the {rule.kind} “{rule.value}”"
    return Finding(f"rule:{rule.id}", reason, _SEVERITY[rule.action])
