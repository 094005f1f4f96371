"""Checks that trends have counted what SQL holds. What was removed since cannot mislead them."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.derived.checks.audit import Audit, Difference, check
from chirrup.derived.trends import CONSUMER
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, first_id_at, time_of
from chirrup.model.shared_links import links_in
from chirrup.model.text import find_entities, tags_in
from chirrup.model.trends import LINKS_KEPT, LONGEST_WINDOW, TrendKind
from chirrup.store import log, shared_links
from chirrup.store import trend_uses as store
from chirrup.trends.pieces import Merger, adding
from chirrup.trends.tally import Use

_BATCH = 2000
_LONGEST_WRITE = clock.MINUTE

_Post = tuple[int, int, str, int | None]


@check("trends")
async def trends_count_every_use(audit: Audit) -> AsyncIterator[Difference]:
    core, merger = audit.core, Merger()
    above = first_id_at(clock.now() - LINKS_KEPT)
    while above < MAX_ID:
        # In this order, whatever is read from posts and marks is either counted or unsettled.
        since = clock.now() - LONGEST_WINDOW + clock.HOUR
        posts = await store.public_posts_after(core.db, above, _BATCH)
        last = posts[-1][0] if len(posts) == _BATCH else MAX_ID
        uses = await _uses(core, posts, since)
        settled = await _settled_before(core)
        await merger.catch_up(core.db, clock.now())
        edited = {id for id, _, _, edited_at in posts if (edited_at or 0) >= settled}
        for kind, each in uses.items():
            due = [use for use in each if since <= time_of(use[2]) < settled]
            if lacking := merger.rankers[kind].tally.lacking(
                [u for u in due if u[2] not in edited]
            ):
                yield Difference(
                    f"the {kind.name.lower()} sketch lacks {len(lacking)} of the recent uses",
                    partial(core.write, 0, adding({kind: lacking})),
                )
        indexed = await shared_links.between(core.db, above, last)
        if differing := {use[2] for use in set(uses[TrendKind.LINK]) ^ set(indexed)}:
            for id in await _wrongly_indexed(core, sorted(differing)):
                repair = partial(core.write, 0, partial(_index_links, id))
                yield Difference(f"the links of post {id} are indexed wrongly", repair)
        above = last


async def _uses(core: Core, posts: list[_Post], since: int) -> dict[TrendKind, list[Use]]:
    authors = {id: account_id for id, account_id, _, _ in posts}
    reactions = await store.reactions(core.db, list(authors), since)
    return {
        TrendKind.TAG: [
            (tag, account_id, id)
            for id, account_id, text, _ in posts
            if time_of(id) >= since
            for tag in tags_in(find_entities(text))
        ],
        TrendKind.POST: [use for use in reactions if use[1] != authors[use[0]]],
        TrendKind.LINK: list(_link_uses([post[:3] for post in posts])),
    }


def _link_uses(posts: Sequence[tuple[int, int, str]]) -> list[shared_links.LinkUse]:
    return [(link, account_id, id) for id, account_id, text in posts for link in links_in(text)]


async def _settled_before(core: Core) -> int:
    """The consumer has handled all that happened before this moment."""
    unread = await core.db.log.oldest_unread(await log.offsets(core.db, [CONSUMER]))
    return time_of(unread) - _LONGEST_WRITE if unread else time_of(MAX_ID)


async def _wrongly_indexed(core: Core, post_ids: list[int]) -> list[int]:
    """Looks again, and leaves out the posts that the consumer has yet to come to."""
    place = await log.offsets(core.db, [CONSUMER])
    wanted = _link_uses(await shared_links.public_texts(core.db, post_ids))
    indexed = await shared_links.between(core.db, post_ids[0] - 1, post_ids[-1])
    wrong = {use[2] for use in set(wanted) ^ set(indexed)}.intersection(post_ids)
    while wrong and (unread := await core.db.log.read(place, _BATCH)):
        for _, _, entry in unread:
            wrong -= {getattr(event, "post_id", 0) for event in entry.events}
        place = {part: max(start, unread[-1][1]) for part, start in place.items()}
        if len(unread) < _BATCH:
            break
    return sorted(wrong)


async def _index_links(post_id: int, tx: Transaction) -> None:
    await tx.lock(post_id)
    await shared_links.remove(tx, [post_id])
    await shared_links.add(tx, _link_uses(await shared_links.public_texts(tx, [post_id])))
