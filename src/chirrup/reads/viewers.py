"""Loads what policy needs to know about a reader."""

from collections import defaultdict

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model.relations import Tie
from chirrup.model.viewer import Viewer
from chirrup.store import accounts, marks, relations


async def _load(core: Core, ids: list[int]) -> dict[int, Viewer]:
    db = core.db
    viewers = {
        account.id: Viewer(account.id, account.standing, account.role)
        for account in await accounts.by_ids(db, ids)
    }
    tied: dict[tuple[int, int], list[int]] = defaultdict(list)
    hiding_boosts = defaultdict(list)
    for id, kind, target_id, hide_boosts, languages in await relations.chosen_by(db, ids):
        tied[id, kind].append(target_id)
        if hide_boosts:
            hiding_boosts[id].append(target_id)
        if languages:
            viewers[id].languages[target_id] = tuple(languages.split(","))
    blocked_by = _grouped(await relations.blockers(db, ids))
    muted_threads = _grouped(await marks.muted_threads(db, ids))
    for id, viewer in viewers.items():
        viewer.following = frozenset(tied[id, Tie.FOLLOW])
        viewer.blocking = frozenset(tied[id, Tie.BLOCK])
        viewer.muting = frozenset(tied[id, Tie.MUTE])
        viewer.hiding_boosts = frozenset(hiding_boosts[id])
        viewer.blocked_by = frozenset(blocked_by[id])
        viewer.muted_threads = frozenset(muted_threads[id])
    return viewers


def _grouped(pairs: list[tuple[int, int]]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _weigh(viewer: Viewer) -> int:
    return 2000 + 110 * (len(viewer.following) + 2 * len(viewer.avoiding))


VIEWERS = Cached("viewer", Viewer, _load, megabytes=40, weigh=_weigh)
