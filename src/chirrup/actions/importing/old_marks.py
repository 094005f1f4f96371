"""Brings an archive's likes, bookmarks and pins, of those posts that are on this server."""

from functools import partial
from itertools import islice

from chirrup.actions.importing.arrival import Arrival
from chirrup.actions.importing.backdating import IdSpace, backdated_ids
from chirrup.actions.importing.columns import ints
from chirrup.actions.marks import note_mark
from chirrup.archives.history import key_of
from chirrup.backends.database import Transaction
from chirrup.model.ids import time_of
from chirrup.model.paging import Span
from chirrup.model.posts import Mark, PostView, Visibility
from chirrup.reads.account_posts import MAX_PINS
from chirrup.reads.addresses import posts_at, scene_of
from chirrup.store import marks

_KINDS = {"likes": Mark.LIKE, "bookmarks": Mark.BOOKMARK, "pins": Mark.PIN}
_AT_ONCE = 500


async def bring_marks(arrival: Arrival) -> None:
    core, summary, account_id = arrival.core, arrival.summary, arrival.account_id
    for kind, mark in _KINDS.items():
        arrival.progress.begin(f"Importing {kind}", 0)
        names = arrival.source.marked(kind)
        while batch := list(islice(names, _AT_ONCE)):
            posts = await _markable(arrival, batch, mark)
            summary.skip(kind, "whose post is not on this server", count=len(batch) - len(posts))
            if posts:
                added = await core.write(account_id, partial(_add, account_id, posts, mark))
                summary.add(kind, added)
                summary.skip(kind, "already here", count=len(posts) - added)


async def _markable(arrival: Arrival, names: list[str], mark: Mark) -> list[PostView]:
    scene = await scene_of(arrival.core, arrival.account_id)
    ids = arrival.post_ids[arrival.history.numbers_of(ints([key_of(name) for name in names]))]
    others = [name for name, id in zip(names, ids, strict=True) if not id]
    found = await scene.visible(ids[ids > 0].tolist())
    found += (await posts_at(scene, others)).values()
    viewer = scene.viewer
    if mark is Mark.PIN:
        found = [p for p in found if p.account_id == viewer.id and p.visibility < Visibility.DIRECT]
    return [p for p in found if not p.boost_of_id and p.account_id not in viewer.blocking]


async def _add(account_id: int, posts: list[PostView], mark: Mark, tx: Transaction) -> int:
    """Archives do not say when a mark was made, so it takes its post's date."""
    await tx.lock(account_id)
    post_ids = [post.id for post in posts]
    present = {id for id, kind in await marks.on_posts(tx, account_id, post_ids) if kind == mark}
    post_ids = [id for id in post_ids if id not in present]
    if mark is Mark.PIN:
        del post_ids[MAX_PINS - len(await marks.by_account(tx, account_id, mark, Span(MAX_PINS))) :]
    ids = await backdated_ids(tx, IdSpace.MARKS, ints([time_of(id) for id in post_ids]))
    added = 0
    for post_id, id in zip(post_ids, ids.tolist(), strict=True):
        if await marks.add(tx, account_id, post_id, mark, id):
            note_mark(tx, account_id, post_id, mark, +1)
            added += 1
    return added
