"""Holds back the notices that an account has chosen not to get. No viewer is loaded for it."""

from chirrup.core import Core
from chirrup.model.notifications import DAY_OF_IDS, Kind, Notice, Policy, State, Verdict
from chirrup.model.posts import PostView, Visibility
from chirrup.reads.posts import POSTS
from chirrup.store import notifications, notifying
from chirrup.store.moderation import members

_NEW_ACCOUNT_SPAN = 30 * DAY_OF_IDS
_NEW_FOLLOWER_SPAN = 3 * DAY_OF_IDS
# The account asked for the other kinds itself.
_UNASKED = frozenset((Kind.MENTION, Kind.QUOTE, Kind.BOOST, Kind.LIKE, Kind.FOLLOW, Kind.REQUEST))


async def screen(core: Core, notices: list[Notice]) -> list[Notice]:
    """Reads hide blocked and muted ones too. Leaving them out keeps an unmute from showing them."""
    if not notices:
        return notices
    db = core.db
    account_ids, actor_ids = _parties(notices)
    if hushed := await notifying.hushed(db, account_ids, actor_ids):
        notices = [each for each in notices if (each.account_id, each.actor_id) not in hushed]
    threads = {_thread_of(each.post) for each in notices if each.post}
    if threads and (muted := await notifying.muting_threads(db, account_ids, list(threads))):
        notices = [
            each
            for each in notices
            if not (each.post and (each.account_id, _thread_of(each.post)) in muted)
        ]
    policies = await notifications.policies(db, account_ids)
    if limited := await members.limited_among(db, actor_ids):  # the default policy filters them
        told = {each.account_id for each in notices if each.actor_id in limited}
        policies = {id: Policy(id) for id in told} | policies
    if policies:
        judged = [each for each in notices if each.account_id in policies and each.kind in _UNASKED]
        if judged:
            await _judge(core, judged, policies, limited)
            notices = [each for each in notices if each.state != State.DISMISSED]
    return notices


async def _judge(
    core: Core, notices: list[Notice], policies: dict[int, Policy], limited: set[int]
) -> None:
    db = core.db
    account_ids, actor_ids = _parties(notices)
    accepted = await notifications.accepted_senders(db, account_ids, actor_ids)
    following = await notifying.follows_between(db, account_ids, actor_ids)
    followers = await notifying.follows_between(db, actor_ids, account_ids)
    answered = await core.load(
        POSTS, [each.post.reply_to_id for each in notices if each.post and each.post.reply_to_id]
    )
    for notice in notices:
        pair = notice.account_id, notice.actor_id
        if pair in accepted:
            continue
        policy, now = policies[notice.account_id], notice.event_id
        verdicts = [Verdict.ACCEPT]
        if followers.get(pair[::-1], now) > now - _NEW_FOLLOWER_SPAN:
            verdicts.append(policy.for_not_followers)
        if pair not in following:
            verdicts.append(policy.for_not_following)
            if notice.actor_id in limited:
                verdicts.append(policy.for_limited_accounts)
            if notice.actor_id > now - _NEW_ACCOUNT_SPAN:
                verdicts.append(policy.for_new_accounts)
            if _is_unasked_private_mention(notice, answered):
                verdicts.append(policy.for_private_mentions)
        notice.state = (State.SHOWN, State.FILTERED, State.DISMISSED)[max(verdicts)]


def _is_unasked_private_mention(notice: Notice, answered: dict[int, PostView]) -> bool:
    post = notice.post
    if notice.kind != Kind.MENTION or not post or post.visibility != Visibility.DIRECT:
        return False
    parent = answered.get(post.reply_to_id or 0)
    return not (
        parent and parent.account_id == notice.account_id and notice.actor_id in parent.mentioned
    )


def _parties(notices: list[Notice]) -> tuple[list[int], list[int]]:
    return list({each.account_id for each in notices}), list({each.actor_id for each in notices})


def _thread_of(post: PostView) -> int:
    return post.thread_id or post.id
