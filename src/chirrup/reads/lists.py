"""Lists, which only their owner can see."""

from collections.abc import Mapping

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model.accounts import AccountView
from chirrup.model.errors import NotFound
from chirrup.model.lists import AccountList, ListView
from chirrup.model.paging import Page, Span
from chirrup.model.ranking import FEED_LISTS, FeedName
from chirrup.reads.accounts import active_account
from chirrup.reads.paging import page_of_accounts
from chirrup.store import lists as store


async def _load(core: Core, ids: list[int]) -> dict[int, ListView]:
    return {id: view for id in ids if (view := await store.with_members(core.db, id))}


LISTS = Cached(
    "list", ListView, _load, megabytes=8, weigh=lambda view: 1000 + 110 * len(view.members)
)


def feed_lists(core: Core) -> Mapping[int, tuple[FeedName, str]]:
    """The ranked feeds that every account has among its lists, with their titles."""
    return FEED_LISTS if core.settings.feed_lists else {}


async def own_list(core: Core, account_id: int, id: int) -> ListView:
    if feed := feed_lists(core).get(id):
        return ListView(id, account_id, feed[1], "followed")  # with no members, so no live updates
    view = await core.load_one(LISTS, id)
    if view is None or view.account_id != account_id:
        raise NotFound
    return view


async def own_lists(core: Core, account_id: int) -> list[AccountList]:
    feeds = [await own_list(core, account_id, id) for id in feed_lists(core)]
    return [*await store.owned_by(core.db, account_id), *feeds]


async def lists_holding(core: Core, account_id: int, member_id: int) -> list[AccountList]:
    await active_account(core, member_id)
    return await store.holding(core.db, account_id, member_id)


async def members(core: Core, view: ListView, span: Span) -> Page[AccountView]:
    """The cursors are the members' own ids."""

    async def pairs(span: Span) -> list[tuple[int, int]]:
        ids = view.authors.ids
        ids = ids[(ids > span.above) & (ids < span.below)]
        return [(id, id) for id in (ids if span.rising else ids[::-1])[: span.limit].tolist()]

    return await page_of_accounts(core, span, pairs)
