"""Whom each event concerns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from chirrup.core import Core
from chirrup.derived.letters import Decided
from chirrup.model.events.accounts import Related, SignedUp, Unrelated
from chirrup.model.events.base import Entry
from chirrup.model.events.moderation import AppealDecided, Approved, Reinstated, Reported, Struck
from chirrup.model.events.posts import Deleted, Edited, Marked, PollClosed, Posted, Unmarked
from chirrup.model.notifications import Kind, Notice
from chirrup.model.paging import Span
from chirrup.model.posts import Mark, PostView, Visibility
from chirrup.model.relations import Tie
from chirrup.reads.posts import POSTS
from chirrup.store import marks, notifying

_EVERY = Span(2**31 - 1)
_LIKE = int(Kind.LIKE)
_KIND_OF_TIE = {Tie.FOLLOW: Kind.FOLLOW, Tie.REQUEST: Kind.REQUEST}

Deed = tuple[int, int, int]  # an actor, the post or account acted on, and the kind


class News:
    """What a batch of the log means for notifications."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.undone: dict[Deed, int] = {}  # with the first event that took it back
        self.deleted: dict[int, list[int]] = defaultdict(list)  # posts, by account told of them
        self.decisions: list[Decided] = []  # told by e-mail

    def tell(
        self, account_ids: Iterable[int], event_id: int, kind: Kind, actor_id: int, post: PostView
    ) -> None:
        self.notices += [
            Notice(id, event_id, kind, actor_id, post.id, post)
            for id in account_ids
            if id != actor_id or kind is Kind.POLL
        ]


async def news_in(core: Core, entries: Sequence[Entry]) -> News:
    news = News()
    notices, like = news.notices, Mark.LIKE
    others: dict[type, list[tuple[int, Any]]] = defaultdict(list)
    for entry in entries:
        for event in entry.events:
            # Most events are likes, and need nothing looked up.
            if type(event) is Marked:
                if event.mark is like and event.author_id != event.account_id:
                    notices.append(
                        Notice(event.author_id, entry.id, _LIKE, event.account_id, event.post_id)
                    )
            else:
                others[type(event)].append((entry.id, event))
    if others:
        _note_removals(news, [*others[Unmarked], *others[Unrelated], *others[Deleted]])
        await _of_accounts(core, news, others[Related], others[SignedUp])
        await _of_moderation(core, news, others[Struck], others[Reported])
        if core.settings.smtp_url:
            news.decisions = [
                e for kind in (Approved, Struck, AppealDecided) for _, e in others[kind]
            ]
        await _of_boosts(core, news, [pair for pair in others[Posted] if pair[1].boost_of_id])
        await _of_posts(core, news, [pair for pair in others[Posted] if not pair[1].boost_of_id])
        await _of_reinstated(core, news, others[Reinstated])
        await _of_changes(core, news, [*others[Edited], *others[PollClosed]])
        notices.sort(key=lambda notice: notice.event_id)
    return news


def _note_removals(news: News, events: list[tuple[int, Any]]) -> None:
    for id, event in events:
        match event:
            case Unmarked(mark=Mark.LIKE):
                news.undone.setdefault((event.account_id, event.post_id, Kind.LIKE), id)
            case Unrelated(kind=tie) if tie in _KIND_OF_TIE:
                news.undone.setdefault((event.account_id, event.target_id, _KIND_OF_TIE[tie]), id)
            case Deleted(boost_of_id=int(original_id)):
                news.undone.setdefault((event.account_id, original_id, Kind.BOOST), id)
            case Deleted():
                for account_id in (event.account_id, *event.mentioned):
                    news.deleted[account_id].append(event.post_id)


async def _of_accounts(
    core: Core,
    news: News,
    related: list[tuple[int, Related]],
    signed_up: list[tuple[int, SignedUp]],
) -> None:
    staff = await notifying.staff(core.db) if signed_up else []
    news.notices += [
        Notice(event.target_id, id, _KIND_OF_TIE[event.kind], event.account_id)
        for id, event in related
        if event.kind in _KIND_OF_TIE
    ] + [
        Notice(member, id, Kind.SIGN_UP, event.account_id)
        for id, event in signed_up
        for member in staff
        if member < event.account_id
    ]


async def _of_moderation(
    core: Core, news: News, strikes: list[tuple[int, Struck]], reports: list[tuple[int, Reported]]
) -> None:
    """A warning comes from the account itself, as in Mastodon: it names no moderator."""
    staff = await notifying.staff(core.db) if reports else []
    news.notices += [
        Notice(event.account_id, id, Kind.WARNING, event.account_id, -event.strike_id)
        for id, event in strikes
    ] + [
        Notice(member, id, Kind.REPORT, event.reporter_id, -event.report_id)
        for id, event in reports
        for member in staff
        if member != event.reporter_id
    ]


async def _of_boosts(core: Core, news: News, boosts: list[tuple[int, Posted]]) -> None:
    if not boosts:
        return
    originals = await core.load(POSTS, {boost.boost_of_id or 0 for _, boost in boosts})
    authors = list({post.account_id for post in originals.values()})
    private = [boost.account_id for _, boost in boosts if boost.visibility >= Visibility.PRIVATE]
    follows = await notifying.follows_between(core.db, authors, private) if private else {}
    for id, boost in boosts:
        # A boost for followers only is not told to an author who cannot see it.
        if (post := originals.get(boost.boost_of_id or 0)) and (
            boost.visibility < Visibility.PRIVATE or (post.account_id, boost.account_id) in follows
        ):
            news.tell((post.account_id,), id, Kind.BOOST, boost.account_id, post)


async def _of_posts(core: Core, news: News, events: list[tuple[int, Posted]]) -> None:
    if not events:
        return
    subscribers = defaultdict(list)
    authors = list({event.account_id for _, event in events})
    for author_id, *follow in await notifying.subscribers(core.db, authors):
        subscribers[author_id].append(follow)
    telling = [
        (id, event)
        for id, event in events
        if (event.mentioned or event.quote_of_id or event.account_id in subscribers)
        and event.visibility != Visibility.HELD
    ]
    posts = await core.load(POSTS, [event.post_id for _, event in telling])
    for id, event in telling:
        if not (post := posts.get(event.post_id)) or post.is_withheld:
            continue
        author_id = post.account_id
        news.tell(event.mentioned, id, Kind.MENTION, author_id, post)
        if post.quote_of_account_id:
            news.tell((post.quote_of_account_id,), id, Kind.QUOTE, author_id, post)
        if post.visibility < Visibility.DIRECT and post.reply_to_account_id in (None, author_id):
            told = {*event.mentioned, post.quote_of_account_id}
            followers = [
                follower
                for follower, follow_id, languages in subscribers.get(author_id, ())
                if follower not in told
                and follow_id < post.id
                and (not languages or not post.language or post.language in languages.split(","))
            ]
            news.tell(followers, id, Kind.STATUS, author_id, post)


async def _of_reinstated(core: Core, news: News, events: list[tuple[int, Reinstated]]) -> None:
    """As if each were new, for those who have not been told of it."""
    if not events:
        return
    ids = {event.post_id: id for id, event in events}
    due = News()
    as_new = []
    for id, post in (await core.load(POSTS, ids)).items():
        posted = Posted(id, post.account_id, post.visibility, pulled=False)
        posted.mentioned, posted.quote_of_id = post.mentioned, post.quote_of_id
        as_new.append((ids[id], posted))
    await _of_posts(core, due, as_new)
    if due.notices:
        accounts = list({notice.account_id for notice in due.notices})
        told = await notifying.told_of(core.db, accounts, list(ids))
        told.update((each.account_id, each.kind, each.post_id) for each in news.notices)
        news.notices += [n for n in due.notices if (n.account_id, n.kind, n.post_id) not in told]


async def _of_changes(
    core: Core, news: News, events: list[tuple[int, Edited | PollClosed]]
) -> None:
    for id, event in events:
        if not (post := await core.load_one(POSTS, event.post_id)) or post.is_withheld:
            continue
        author_id = post.account_id
        if isinstance(event, PollClosed):
            voters = await notifying.voters(core.db, post.id)
            news.tell({author_id, *voters}, id, Kind.POLL, author_id, post)
            continue
        news.tell(event.newly_mentioned, id, Kind.MENTION, author_id, post)
        boosts = await marks.by_post(core.db, post.id, Mark.BOOST, _EVERY)
        boosters = [booster for boost_id, booster in boosts if boost_id < id]
        news.tell(boosters, id, Kind.UPDATE, author_id, post)
        news.notices += [
            Notice(quoter, id, Kind.QUOTED_UPDATE, author_id, quote_id)
            for quote_id, quoter in await notifying.quotes(core.db, post.id)
            if quoter != author_id and quote_id < id
        ]
