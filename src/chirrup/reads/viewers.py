"""Loads what policy needs to know about a reader."""

from collections import defaultdict
from typing import Any

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model.filters import Filters
from chirrup.model.relations import Tie
from chirrup.model.viewer import Viewer, set_of
from chirrup.store import accounts, filters, marks, relations
from chirrup.store.viewers import Fact, facts


async def _load(core: Core, ids: list[int]) -> dict[int, Viewer]:
    viewers = {
        account.id: Viewer(account.id, account.login_standing, account.role)
        for account in await accounts.by_ids(core.db, ids)
    }
    if viewers:
        await _add_relations(core, viewers)
        await _add_facts(core, viewers)
    return viewers


async def _add_relations(core: Core, viewers: dict[int, Viewer]) -> None:
    tied: dict[tuple[int, int], list[int]] = defaultdict(list)
    hiding_boosts = defaultdict(list)
    rows = await relations.chosen_by(core.db, list(viewers))
    for id, kind, target_id, hide_boosts, languages, expires_at in rows:
        tied[id, kind].append(target_id)
        if hide_boosts:
            hiding_boosts[id].append(target_id)
        if languages:
            viewers[id].languages[target_id] = tuple(languages.split(","))
        if expires_at:
            viewers[id].muted_until[target_id] = expires_at
    for id, viewer in viewers.items():
        viewer.following = set_of(tied[id, Tie.FOLLOW])
        viewer.blocking = set_of(tied[id, Tie.BLOCK])
        viewer.muted_until = dict.fromkeys(tied[id, Tie.MUTE]) | viewer.muted_until
        viewer.hiding_boosts = set_of(hiding_boosts[id])


async def _add_facts(core: Core, viewers: dict[int, Viewer]) -> None:
    ids = list(viewers)
    named: dict[tuple[int, int], list[Any]] = defaultdict(list)
    for id, fact, other_id, tag in await facts(core.db, ids):
        named[id, fact].append(tag or other_id)
    muted_threads = defaultdict(list)
    for id, thread_id in await marks.muted_threads(core.db, ids):
        muted_threads[id].append(thread_id)
    for id, viewer in viewers.items():
        viewer.blocked_by = set_of(named[id, Fact.BLOCKED_BY])
        viewer.kept_from_home = set_of(named[id, Fact.KEPT_FROM_HOME])
        viewer.followed_tags = set_of(named[id, Fact.FOLLOWED_TAG])
        viewer.muted_threads = set_of(muted_threads[id])
    if filtering := [id for id in ids if named[id, Fact.FILTER]]:
        for filter in await filters.owned_by(core.db, filtering):
            viewer = viewers[filter.account_id]
            viewer.filters = viewer.filters or Filters([])
            viewer.filters.each.append(filter)


def _weigh(viewer: Viewer) -> int:
    avoided = len(viewer.blocking) + len(viewer.blocked_by) + len(viewer.muted_until)
    ids = len(viewer.following) + 2 * avoided + len(viewer.kept_from_home)
    weight = 2000 + 110 * (ids + len(viewer.followed_tags))
    if viewer.filters:
        rules = sum(1 + len(each.keywords) + len(each.posts) for each in viewer.filters.each)
        weight += 16_000 + 600 * rules
    return weight


VIEWERS = Cached("viewer", Viewer, _load, megabytes=40, weigh=_weigh)
